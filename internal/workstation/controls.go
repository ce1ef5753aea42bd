package workstation

import (
	"time"

	"github.com/pulse-qr/pulse-qr/gate"
	"github.com/pulse-qr/pulse-qr/internal/act/outcome"
	"github.com/pulse-qr/pulse-qr/pulse"
)

// Stop fences the act in hand, and refuses every request until Resume. It cannot undo a dispatch.
func (w *Workstation) Stop() error {
	return w.whenPaired(func() error { return w.stop("the operator stopped the gate") })
}

func (w *Workstation) stop(why string) (err error) {
	if w.gate != nil {
		err = w.gate.Stop()
	}
	w.stopped, w.session, w.pairing, w.proposal = true, pulse.Nonce{}, nil, nil
	w.endWaiting(func(*request) bool { return true }, Reply{Outcome: outcome.Stopped, Reason: why})
	for ticket := range w.leases {
		w.refreshLease(ticket)
	}
	return err
}

// Resume starts a new session after Stop.
func (w *Workstation) Resume() error {
	return w.whenPaired(func() error {
		w.stopped, w.retryAt = false, 0
		return nil
	})
}

// ResetClock is for a clock that was once far ahead. The gate takes the clock as
// it is now, and in exchange every ticket ends for good.
func (w *Workstation) ResetClock() error {
	return w.whenPaired(func() error {
		const why = "the operator reset the gate's clock"
		_ = w.stop(why) // its fence holds even if its write fails, and the reset writes anew
		if err := w.openGate(gate.Reset, w.keys.owner); err != nil {
			return err
		}
		w.stopped = false
		return w.dropTickets(why)
	})
}

// Look turns the camera on or off for a code that the workstation does not
// expect, such as a revoke. It goes off by itself after two minutes.
func (w *Workstation) Look(on bool) error {
	return w.whenUnlocked(func() error {
		if w.screen.lookUntil = 0; on {
			w.lookFor(2 * time.Minute)
		}
		return nil
	})
}

// Cancel drops the pairing or the proposal under way.
func (w *Workstation) Cancel() error {
	return w.loop.Do(func() error {
		w.pairing, w.proposal = nil, nil
		return nil
	})
}
