package main

import (
	"bytes"
	"errors"
	"fmt"
	"image"
	"math/rand/v2"
	"os"
	"path/filepath"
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
	mebibyte  = 1 << 20
	diffBytes = 100_000
	// What a sealed challenge with a list of documents takes, and a sealed hear.
	summaryBytes, hearBytes = 1012, 253

	bulkSeeds, diffSeeds = 6, 20
	bulkPatience         = 90 * time.Second
	// wallCycle is about as long as the cycle of walls.
	wallCycle = 4500 * time.Millisecond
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
			f.made, f.due = rig.OnScreen(f.made, wall.Scale, monitor), f.due+wall.Hold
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

// carry times a blob from aiming the camera until the summary, a hear and the blob are all in.
// The sender starts with the blob uncompressed, at time zero.
func carry(blob []byte, profile optics.Profile, seed uint64, aimed time.Duration) (time.Duration, error) {
	random := rand.NewChaCha8([32]byte{byte(seed), byte(seed >> 8)})
	summary := noise(random, summaryBytes)
	hear, err := qrwire.Single(qrwire.ToPhone, noise(random, hearBytes))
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
	scanner, heard := scan.New(), false
	scanner.Wanted = qrwire.Ours
	for !heard || !receiver.Transfer().Done {
		if f.busyUntil > aimed+bulkPatience {
			return never, nil
		}
		frame := f.frame()
		f.busyUntil += cputime.Of(func() {
			for _, text := range scanner.Scan(frame).Texts {
				message, _ := receiver.Add(text)
				if len(message) == summaryBytes {
					receiver.Expect(qrwire.BulkKey(message))
				}
				heard = heard || len(message) == hearBytes
			}
		})
	}
	if !bytes.Equal(receiver.Transfer().Blob, blob) {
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

func randomMebibyte(seed uint64) ([]byte, error) {
	return noise(rand.NewChaCha8([32]byte{1, byte(seed), byte(seed >> 8)}), mebibyte), nil
}

// sourceDiff adds some of this repository's own files.
func sourceDiff(seed uint64) ([]byte, error) {
	paths, _ := filepath.Glob("internal/*/*.go") // the pattern is sound
	var diff []byte
	for _, i := range rand.New(rand.NewPCG(seed, 2)).Perm(len(paths)) {
		source, err := os.ReadFile(paths[i])
		if err != nil {
			return nil, err
		}
		diff = fmt.Appendf(diff, "--- /dev/null\n+++ b/%s\n@@ -0,0 +1,%d @@\n",
			paths[i], bytes.Count(source, []byte("\n")))
		for line := range bytes.Lines(source) {
			diff = append(append(diff, '+'), line...)
		}
		if len(diff) >= diffBytes {
			return diff[:diffBytes], nil
		}
	}
	return nil, errors.New("run this in the repository's top folder")
}

func carryEach(blobOf func(seed uint64) ([]byte, error), profile optics.Profile, count int) (took times, err error) {
	for i, seed := range seeds(count) {
		blob, err := blobOf(seed)
		if err != nil {
			return nil, err
		}
		one, err := carry(blob, profile, seed, spreadAim(i, count, wallCycle))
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

func (r *report) bulk(scanner *zxing.Reader) error {
	fmt.Println("\nFrom aiming at a 1080p monitor, at any moment, to a whole document on the phone, in ms.")
	fmt.Fprintln(r, "document\tprofile\tmean\tslowest\tKB/s\tplain codes, best setting\tsooner")
	for _, profile := range []optics.Profile{optics.FullHDPhone, optics.GoodPhone, optics.HardPhone} {
		ours, err := carryEach(randomMebibyte, profile, bulkSeeds)
		if err != nil {
			return err
		}
		best, rate, err := bestPlainCodes(scanner, profile)
		if err != nil {
			return err
		}
		mean, slowest := ours.mean(), slices.Max(ours)
		ratio := mebibyte / mean.Seconds() / rate
		fmt.Fprintf(r, "1 MiB, random\t%s\t%s\t%s\t%.0f\t%.0f (%v)\t%.1fx\n", profile.Name,
			ms(mean), ms(slowest), mebibyte/mean.Seconds()/1000, 1000*mebibyte/rate, best, ratio)
		if profile != optics.HardPhone {
			r.judge(ratio >= 2, "1 MiB to %s %.1fx sooner (goal 2x)", profile.Name, ratio)
		}
		if profile == optics.FullHDPhone {
			r.judge(slowest <= 5*time.Second, "1 MiB to %s %s ms at worst (5000)", profile.Name, ms(slowest))
		}
	}
	for _, profile := range []optics.Profile{optics.FullHDPhone, optics.HardPhone} {
		ours, err := carryEach(sourceDiff, profile, diffSeeds)
		if err != nil {
			return err
		}
		slowest := slices.Max(ours)
		fmt.Fprintf(r, "100 KB diff\t%s\t%s\t%s\n", profile.Name, ms(ours.mean()), ms(slowest))
		if profile == optics.FullHDPhone {
			r.judge(slowest <= 500*time.Millisecond, "100 KB diff %s ms at worst (500)", ms(slowest))
		}
	}
	return r.Flush()
}
