package main

import (
	"bytes"
	"errors"
	"fmt"
	"image"
	"math/rand/v2"
	"slices"
	"time"

	"github.com/pulse-qr/pulse-qr/bench/cputime"
	"github.com/pulse-qr/pulse-qr/bench/zxing"
	"github.com/pulse-qr/pulse-qr/camera/scan"
	"github.com/pulse-qr/pulse-qr/internal/sim/optics"
	"github.com/pulse-qr/pulse-qr/internal/sim/rig"
	"github.com/pulse-qr/pulse-qr/qrwire"
)

const (
	mebibyte = 1 << 20
	// What a sealed challenge with a list of documents takes, and a sealed hear.
	summaryBytes, hearBytes = 1012, 253

	bulkSeeds, diffSeeds = 6, 18
	bulkPatience         = 90 * time.Second
	// wallCycle is about as long as the cycle of walls.
	wallCycle = 6400 * time.Millisecond
)

// monitor is all of the screen that both contenders have. Ours gives some of it to the window's buttons.
var monitor = qrwire.Room{Width: 1920, Height: 1080}

// filming is a monitor and a camera, each with one core behind it.
type filming struct {
	camera *optics.Camera
	// next makes the next wall. Its hold runs from when it was due, and making it delays it.
	next func() *qrwire.Wall

	due, madeAt time.Duration
	made        *image.Gray // waits for the refresh after madeAt
	// capture is when the camera's next frame ends, and busyUntil when the scanner is free.
	capture, busyUntil time.Duration
}

// newFilming starts the monitor at time zero, and aims the camera at aimed.
func newFilming(profile optics.Profile, seed uint64, aimed time.Duration, next func() *qrwire.Wall) *filming {
	return &filming{camera: optics.NewCamera(profile.AtMonitor(), seed), next: next, capture: aimed}
}

// frame returns the newest frame once the scanner is free. Those that came and went meanwhile are lost.
func (f *filming) frame() *image.Gray {
	const interval, refresh = time.Second / cameraRate, time.Second / refreshRate
	for f.capture+interval <= f.busyUntil {
		f.capture += interval
	}
	for {
		if f.made == nil {
			var wall *qrwire.Wall
			f.madeAt = max(f.madeAt, f.due) + cputime.Of(func() {
				wall = f.next()
				f.made = wall.Picture()
			})
			f.made, f.due = rig.OnScreen(wall, f.made, monitor), f.due+wall.Hold
		}
		shownAt := f.madeAt.Truncate(refresh) + refresh
		if shownAt > f.capture {
			break
		}
		f.camera.Show(f.made, shownAt)
		f.made = nil
	}
	frame := f.camera.Capture(f.capture)
	f.busyUntil, f.capture = max(f.busyUntil, f.capture), f.capture+interval
	return frame
}

// spreadAim spreads the moments of aiming over a cycle, and apart from that over the time between two frames.
func spreadAim(i, count int, cycle time.Duration) time.Duration {
	const interval = time.Second / cameraRate
	phase := interval * time.Duration(2*i+1) / time.Duration(2*count)
	return (cycle * time.Duration(i) / time.Duration(count)).Truncate(interval) + phase
}

// carryMebibyte times random bytes, which no act can show,
// from aiming the camera until the summary, a hear and the blob are all in.
// The sender starts with the blob uncompressed, at time zero.
func carryMebibyte(profile optics.Profile, seed uint64, aimed time.Duration) (time.Duration, error) {
	random := rand.NewChaCha8([32]byte{byte(seed), byte(seed >> 8)})
	summary, blob := noise(random, summaryBytes), noise(random, mebibyte)
	hear, err := qrwire.Single(qrwire.ToPhone, noise(random, hearBytes))
	if err != nil {
		return never, err
	}
	var sender *qrwire.WallSender
	ready := cputime.Of(func() { sender, err = newWallSender(summary, blob, random) })
	if err != nil {
		return never, err
	}
	f := newFilming(profile, seed, aimed, func() *qrwire.Wall {
		if sender.RoundIsDue() {
			sender.Insert(hear)
		}
		return sender.Next()
	})
	f.due = ready

	var receiver qrwire.Receiver
	var key qrwire.BulkKey
	scanner, heard := scan.New(), false
	scanner.Wanted = qrwire.Ours
	for !heard || !receiver.Transfer(key).Done {
		if f.busyUntil > aimed+bulkPatience {
			return never, nil
		}
		frame := f.frame()
		f.busyUntil += cputime.Of(func() {
			for _, text := range scanner.Scan(frame).Texts {
				message, _ := receiver.Add(text)
				if len(message) == summaryBytes {
					key = qrwire.BulkKey(message)
					receiver.Expect(key)
				}
				heard = heard || len(message) == hearBytes
			}
		})
	}
	if !bytes.Equal(receiver.Transfer(key).Blob, blob) {
		return never, errors.New("a blob arrived changed")
	}
	return f.busyUntil - aimed, nil
}

// newWallSender puts the blob's key at the start of the summary.
func newWallSender(summary, blob []byte, random *rand.ChaCha8) (*qrwire.WallSender, error) {
	bulk, err := qrwire.NewBulk(blob, random)
	if err != nil {
		return nil, err
	}
	key := bulk.Key()
	copy(summary, key[:])
	sender, err := qrwire.NewWallSender(summary, bulk)
	if err == nil {
		sender.SetRoom(rig.Monitor)
	}
	return sender, err
}

func noise(random *rand.ChaCha8, length int) []byte {
	data := make([]byte, length)
	_, _ = random.Read(data) // it never fails
	return data
}

// wallSeeds are apart from the other rows', and from those that the walls were tuned on.
func wallSeeds(count int) []uint64 {
	apart := seeds(count)
	for i := range apart {
		apart[i] += 110_000
	}
	return apart
}

// timeEach runs a trial on each seed, and aims each at another moment.
func timeEach(count int, trial func(seed uint64, aimed time.Duration) (time.Duration, error)) (took times, err error) {
	for i, seed := range wallSeeds(count) {
		one, err := trial(seed, spreadAim(i, count, wallCycle))
		if err != nil {
			return nil, err
		}
		took = append(took, one)
	}
	return took, nil
}

func (t times) mean() (mean time.Duration) {
	if slices.Contains(t, never) {
		return never
	}
	for _, one := range t {
		mean += one / time.Duration(len(t))
	}
	return mean
}

func (r *report) mebibytes(scanner *zxing.Reader, profiles ...optics.Profile) error {
	fmt.Println("\nFrom aiming at the monitor, at any moment, to 1 MiB of random bytes on the phone, in ms.")
	fmt.Fprintln(r, "profile\tmean\tslowest\tKB/s\tplain codes, best setting\tsooner")
	for _, profile := range profiles {
		ours, err := timeEach(bulkSeeds, func(seed uint64, aimed time.Duration) (time.Duration, error) {
			return carryMebibyte(profile, seed, aimed)
		})
		if err != nil {
			return err
		}
		best, rate, err := bestPlainCodes(scanner, profile)
		if err != nil {
			return err
		}
		mean, slowest := ours.mean(), slices.Max(ours)
		ratio := mebibyte / mean.Seconds() / rate
		fmt.Fprintf(r, "%s\t%s\t%s\t%.0f\t%.0f (%v)\t%.2fx\n", profile.Name,
			ms(mean), ms(slowest), mebibyte/mean.Seconds()/1000, 1000*mebibyte/rate, best, ratio)
		if profile != optics.HardPhone {
			r.judge(ratio >= 2, "1 MiB to %s %.2fx sooner (goal 2x)", profile.Name, ratio)
		}
		if profile == optics.FullHDPhone {
			r.judge(slowest <= 5*time.Second, "1 MiB to %s %s ms at worst (5000)", profile.Name, ms(slowest))
		}
	}
	return r.Flush()
}
