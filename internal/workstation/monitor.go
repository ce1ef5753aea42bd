package workstation

import (
	"time"

	"github.com/pulse-qr/pulse-qr/internal/link/message"
	"github.com/pulse-qr/pulse-qr/internal/workstation/audit"
	"github.com/pulse-qr/pulse-qr/internal/workstation/display"
)

const (
	receiptLife = 30 * time.Second
	// cameraLinger spares the camera a restart between acts, and catches a revoke sent just after one.
	cameraLinger = 3 * time.Second
	busyTick     = display.IdleTick / 10
)

// monitor is the display, and what stays on it for a while when nothing waits for the owner.
type monitor struct {
	display.Display

	listing      listing
	result       *audit.Record
	receipt      *display.Subject
	receiptUntil time.Duration
	// Until lookUntil the camera is on, and hears are on show.
	lookUntil time.Duration
	reports   reports
}

func (m *monitor) showReceipt(record *audit.Record, now time.Duration) {
	m.result, m.receiptUntil = record, now+receiptLife
	m.receipt = &display.Subject{Message: message.NewReceipt(record.Receipt)}
}

func (m *monitor) keepLooking(until time.Duration) { m.lookUntil = max(m.lookUntil, until) }

// subject picks what should be on show, or nil.
func (u *unlocked) subject() *display.Subject {
	now := u.config.Uptime()
	switch {
	case u.pairing != nil:
		return u.pairing.subject
	case u.paired == nil:
		return nil
	case u.monitor.listing.subject != nil:
		return u.monitor.listing.subject
	case len(u.queue.turn) == 0 && u.paired.proposal != nil:
		return u.paired.proposal.subject
	case now < u.monitor.receiptUntil:
		return u.monitor.receipt
	case now < u.monitor.lookUntil, u.monitor.reports.anyRunning(), u.paired.revealIsDue():
		return display.HearsOnly
	}
	return nil
}

// hearIsDue is false during a dispatch, which must not wait for a hear's write.
func (u *unlocked) hearIsDue() bool {
	return u.paired != nil && !u.queue.dispatching() && u.monitor.HearIsDue(u.config.Uptime())
}

// showHear fills a hear's place on the monitor.
func (u *unlocked) showHear() {
	frame := u.paired.reveal.frame
	if !u.paired.revealHasTurn() {
		// This is a synced write: the gate stores each time before the phone may learn it.
		frame = u.signHear()
	}
	u.monitor.ShowHear(frame, u.config.Uptime())
}

// advanceMonitor shows the frame that is due, and returns the time until the next.
func (u *unlocked) advanceMonitor() time.Duration {
	blank := u.monitor.Subject() == nil
	switch {
	case blank && len(u.queue.active) == 0:
		return display.IdleTick
	case blank || u.queue.dispatching():
		return busyTick
	}
	return u.monitor.Advance(u.config.Uptime())
}

func (u *unlocked) wantsCamera() bool {
	subject := u.monitor.Subject()
	return subject != nil && subject.AwaitsAnswer || len(u.queue.turn) > 0 || u.config.Uptime() < u.monitor.lookUntil
}
