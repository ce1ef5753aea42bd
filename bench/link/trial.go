package main

import (
	"image"
	"math"
	"math/rand/v2"
	"slices"
	"time"

	"github.com/pulse-qr/pulse-qr/internal/sim/optics"
	"github.com/pulse-qr/pulse-qr/qrwire"
)

const (
	refreshRate = 60
	cameraRate  = 30
	never       = time.Duration(math.MaxInt64)
)

// link is one contender: a sender and a receiver, with the trial's light between them.
type link interface {
	// showing is asked once for each refresh of the screen, in order.
	showing(at time.Duration) qrwire.Frame
	// scanFrame is given each camera frame, and says how long it worked on it.
	scanFrame(frame *image.Gray, at time.Duration) (work time.Duration, done bool, err error)
}

// trial films one link. The seed fixes pose, room, noise and the camera's phase,
// so every contender meets the same ones.
type trial struct {
	link   link
	camera *optics.Camera
	shown  qrwire.Frame

	refreshes   int
	nextCapture time.Duration
	busyUntil   time.Duration
	finished    time.Duration
}

// newTrial shows the first frame at time zero, and aims the camera at aimed.
func newTrial(l link, profile optics.Profile, seed uint64, aimed time.Duration) *trial {
	phase := time.Duration(rand.New(rand.NewPCG(seed, 0)).Int64N(int64(time.Second / cameraRate)))
	t := &trial{link: l, camera: optics.NewCamera(profile, seed), nextCapture: aimed + phase, finished: never}
	for ; t.refreshTime() < aimed; t.refreshes++ {
		l.showing(t.refreshTime())
	}
	return t
}

// refreshTime rounds up, so that a hold of whole refreshes ends on one.
func (t *trial) refreshTime() time.Duration {
	return (time.Duration(t.refreshes)*time.Second + refreshRate - 1) / refreshRate
}

// runUntil films up to the given time, or until the link is done. It can be resumed.
func (t *trial) runUntil(limit time.Duration) error {
	for ; t.finished == never && t.nextCapture <= limit; t.nextCapture += time.Second / cameraRate {
		for ; t.refreshTime() <= t.nextCapture; t.refreshes++ {
			if frame := t.link.showing(t.refreshTime()); frame != t.shown {
				t.shown = frame
				t.camera.Show(frame.Picture(), t.refreshTime())
			}
		}
		work, done, err := t.link.scanFrame(t.camera.Capture(t.nextCapture), t.nextCapture)
		if err != nil {
			return err
		}
		t.busyUntil = max(t.busyUntil, t.nextCapture) + work
		if done {
			t.finished = t.busyUntil
		}
	}
	return nil
}

// times has one result a seed.
type times []time.Duration

func (t times) percentile(percent int) time.Duration {
	return slices.Sorted(slices.Values(t))[(len(t)*percent+99)/100-1]
}

func (t times) median() time.Duration { return t.percentile(50) }
