package workstation_test

import (
	"testing"
	"time"

	"github.com/pulse-qr/pulse-qr/internal/act/outcome"
	"github.com/pulse-qr/pulse-qr/internal/sim/rig"
	"github.com/pulse-qr/pulse-qr/internal/sim/rig/rigtest"
	"github.com/pulse-qr/pulse-qr/qrwire"
)

// approveThrough times an approval to a webcam that reads only some frames.
func approveThrough(b rigtest.Bench, reads func(qrwire.Frame) bool) time.Duration {
	b.T.Helper()
	b.ToWorkstation = func(frame qrwire.Frame) {
		if reads(frame) {
			b.Workstation.Receive(frame.Text)
		}
	}
	pending := b.Pay("1")
	b.OK(b.Approve())
	began := b.Uptime()
	b.Ends(pending, outcome.Allow)
	return b.Uptime() - began
}

func dazzled(frame qrwire.Frame) bool { return frame.White < 100 }
func dim(frame qrwire.Frame) bool     { return frame.White == 255 }
func blurred(frame qrwire.Frame) bool { return rigtest.FrameBytes(frame.Text) < 100 }
func clean(qrwire.Frame) bool         { return true }

func TestThePhoneStartsWhereTheWebcamReadItLastTime(t *testing.T) {
	b := rigtest.Plain(t)
	for _, webcam := range []func(qrwire.Frame) bool{dazzled, dim} {
		if took := approveThrough(b, webcam); took < time.Second || took > 8*time.Second {
			t.Errorf("the search took %v", took)
		}
		b.OK(b.Restart(nil))
		if took := approveThrough(b, webcam); took > rig.FrameTime {
			t.Errorf("the next approval, after a restart, took %v", took)
		}
	}
	b.OK(b.Workstation.SetCamera("another"))
	if took := approveThrough(b, dim); took < time.Second {
		t.Errorf("another camera was given the last one's look: %v", took)
	}
}

func TestPartsAreKeptOnlyForAWebcamThatNeedsThem(t *testing.T) {
	b := rigtest.Plain(t)
	approveThrough(b, blurred)
	if took := approveThrough(b, blurred); took > 200*time.Millisecond {
		t.Errorf("a blurred webcam's second approval took %v", took)
	}
	approveThrough(b, clean)
	for range 20 { // the phone stays in view for a moment
		b.Advance(rig.FrameTime)
		b.ToWorkstation(b.Phone.Views.Get().Frame)
	}
	if took := approveThrough(b, clean); took > rig.FrameTime {
		t.Errorf("a webcam that is sharp again took %v", took)
	}
}

func TestTheMonitorsWhiteIsSteadyWithHearsBetweenItsFrames(t *testing.T) {
	b := rigtest.Plain(t)
	defer b.Pay("1").Withdraw()
	var white uint8
	var since time.Duration
	for range 600 {
		b.Step()
		shown := b.Workstation.Views.Get().Frame.White
		if shown == 0 {
			shown = 255
		}
		if shown == white {
			continue
		}
		if held := b.Uptime() - since; held <= time.Second/3 {
			t.Fatalf("white went from %d to %d after %v", white, shown, held)
		}
		white, since = shown, b.Uptime()
	}
}
