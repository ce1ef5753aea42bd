// Package clip is a recorded 720p camera. Playing a file costs the measured app
// neither the simulator's time nor its memory.
package clip

import (
	"context"
	"image"
	"os"
	"runtime"
	"time"

	"github.com/pulse-qr/pulse-qr/bench/cputime"
	"github.com/pulse-qr/pulse-qr/camera"
	"github.com/pulse-qr/pulse-qr/internal/sim/optics"
	"github.com/pulse-qr/pulse-qr/qrwire"
)

// A clip is three seconds of a dark phone in a cluttered room, then three of its code.
const (
	Rate        = 30
	sceneFrames = 3 * Rate
)

var profile = optics.FairWebcam

// Line is one line of the app's output: the codes on show, the end of an act, or at last its usage.
type Line struct {
	Texts []string
	Ended bool
	Usage *Usage
}

// Usage is what an app spent on a clip.
type Usage struct {
	Empty, Code Scanning
	Process     time.Duration // processor time of all threads
	Working     []Memory      // each second until the acts and the document are done
	Memory      []Memory      // each second after that
}

// Memory is a process's bytes in RAM.
type Memory struct {
	Resident  int64
	Renderer  int64 // of those, the software renderer's libraries
	Anonymous int64 // of those, what no file backs
}

// Own is what the app would need with a graphics card, at most.
func (m Memory) Own() int64 { return m.Resident - m.Renderer }

// Scanning is the processor time from taking each frame to asking for the next.
type Scanning struct {
	Frames int
	Time   time.Duration
}

// Percent is the share of one core at the full frame rate.
func (s Scanning) Percent() float64 { return 100 * s.Time.Seconds() * Rate / float64(s.Frames) }

// Record films message's frames to a file.
func Record(path string, message []byte, seed uint64) error {
	sender, err := qrwire.NewSender(qrwire.ToWebcam, message)
	if err != nil {
		return err
	}
	lens, due := optics.NewCamera(profile, seed), sceneFrames*time.Second/Rate
	var film []byte
	for i := range time.Duration(2 * sceneFrames) {
		now := i * time.Second / Rate
		for due <= now {
			frame := sender.Next()
			lens.Show(frame.Picture(), due)
			due += frame.Hold
		}
		film = append(film, lens.Capture(now).Pix...)
	}
	return os.WriteFile(path, film, 0o600)
}

type player struct {
	*os.File
	usage  *Usage
	ticker *time.Ticker
	frame  *image.Gray
	played int

	scene *Scanning // of the frame that is being scanned
	given time.Duration
}

// Open plays a clip for ever, and adds what its frames cost their reader to
// usage. Only the calling goroutine may use it.
func Open(path string, usage *Usage) (camera.Source, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	runtime.LockOSThread() // so that the thread's clock is this goroutine's
	frame := image.NewGray(image.Rect(0, 0, profile.Width, profile.Height))
	return &player{File: file, usage: usage, ticker: time.NewTicker(time.Second / Rate), frame: frame}, nil
}

func (p *player) Next(ctx context.Context) (*image.Gray, error) {
	if p.scene != nil {
		p.scene.Frames++
		p.scene.Time += cputime.Now() - p.given
	}
	select {
	case <-ctx.Done():
		return nil, ctx.Err()
	case <-p.ticker.C:
	}
	index := p.played % (2 * sceneFrames)
	p.played++
	_, err := p.ReadAt(p.frame.Pix, int64(index*len(p.frame.Pix)))
	p.scene = &p.usage.Empty
	if index >= sceneFrames {
		p.scene = &p.usage.Code
	}
	p.given = cputime.Now()
	return p.frame, err
}

func (p *player) Close() error {
	runtime.UnlockOSThread()
	return p.File.Close()
}
