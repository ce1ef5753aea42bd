package lab

import (
	"context"
	"image"
	"sync"

	"github.com/pulse-qr/pulse-qr/camera"
	"github.com/pulse-qr/pulse-qr/camera/scan"
	"github.com/pulse-qr/pulse-qr/internal/link/message"
	"github.com/pulse-qr/pulse-qr/qrwire"
)

// webcam is what the lab does to the workstation's camera, be it simulated or real.
type webcam struct {
	mu              sync.Mutex
	covered, hidden bool
	blur            int
	// recorder, while set, gets the approvals in view, even those hidden from the workstation.
	recorder chan<- *message.Approval
}

func (w *webcam) set(edit func()) {
	w.mu.Lock()
	defer w.mu.Unlock()
	edit()
}

// record copies the next approval in view, until stop. If hide is set, the workstation sees nothing meanwhile.
func (w *webcam) record(hide bool) (approvals <-chan *message.Approval, stop func()) {
	recorder := make(chan *message.Approval, 64)
	w.set(func() { w.recorder, w.hidden = recorder, hide })
	return recorder, func() { w.set(func() { w.recorder, w.hidden = nil, false }) }
}

func (l *Lab) openWebcam(id string) (camera.Source, error) {
	source, err := camera.Source(l.Webcam), error(nil)
	if open := l.options.OpenCamera; open != nil {
		source, err = open(id)
	} else if l.options.RealPhone {
		source, err = camera.Open(id)
	}
	if err != nil {
		return nil, err
	}
	return &filter{Source: source, webcam: &l.webcam, scanner: scan.New(), frame: &image.Gray{}}, nil
}

type filter struct {
	camera.Source
	webcam   *webcam
	scanner  *scan.Scanner
	receiver qrwire.Receiver
	frame    *image.Gray
	turned   []uint8
}

func (f *filter) Next(ctx context.Context) (*image.Gray, error) {
	seen, err := f.Source.Next(ctx)
	if err != nil {
		return nil, err
	}
	f.webcam.mu.Lock()
	dark, blur, recorder := f.webcam.covered || f.webcam.hidden, f.webcam.blur, f.webcam.recorder
	f.webcam.mu.Unlock()
	if recorder != nil {
		f.record(seen, recorder)
	}
	if !dark && blur == 0 {
		return seen, nil
	}
	if f.frame.Rect != seen.Rect {
		f.frame, f.turned = image.NewGray(seen.Rect), make([]uint8, len(seen.Pix))
	}
	if width, height := seen.Rect.Dx(), seen.Rect.Dy(); dark {
		clear(f.frame.Pix)
	} else {
		radius := max(1, blur*height/720)
		smearAndTurn(f.turned, seen.Pix, width, height, radius)
		smearAndTurn(f.frame.Pix, f.turned, height, width, radius)
	}
	return f.frame, nil
}

func (f *filter) record(frame *image.Gray, recorder chan<- *message.Approval) {
	for _, text := range f.scanner.Scan(frame).Texts {
		if data, _ := f.receiver.Add(text); data != nil {
			m, _ := message.Unpack(data)
			if approval, ok := m.(*message.Approval); ok && len(recorder) < cap(recorder) {
				recorder <- approval
			}
		}
	}
}

// smearAndTurn averages each row over a radius, and writes it as a column. Twice makes a box blur.
func smearAndTurn(to, from []uint8, width, height, radius int) {
	for y := range height {
		row := from[y*width:][:width]
		at := func(x int) int { return int(row[min(max(x, 0), width-1)]) }
		sum, scale := 0, 1<<16/(2*radius+1)
		for x := -radius; x <= radius; x++ {
			sum += at(x)
		}
		for x := range width {
			to[x*height+y] = uint8(sum * scale >> 16)
			sum += at(x+radius+1) - at(x-radius)
		}
	}
}
