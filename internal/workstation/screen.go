package workstation

import (
	"time"

	"github.com/pulse-qr/pulse-qr/internal/link/message"
	"github.com/pulse-qr/pulse-qr/internal/workstation/audit"
	"github.com/pulse-qr/pulse-qr/pulse"
	"github.com/pulse-qr/pulse-qr/qrwire"
)

const (
	receiptLife = 30 * time.Second
	// cameraLinger spares the camera a restart between acts, and catches a revoke sent just after one.
	cameraLinger = 3 * time.Second
	// hearLife is how long a phone may keep time by a hear that names no challenge.
	hearLife = pulse.Millis(ceremonyLife / time.Millisecond)
	// framesPerHear is the most frames of a long message between two hears.
	framesPerHear = 8
	idleTick      = time.Second
)

// screen is the code on show: a subject's frames, with hears between them.
type screen struct {
	subject   any // what sender carries, compared by identity
	sender    *qrwire.Sender
	frame     qrwire.Frame
	until     time.Duration
	sinceHear int

	result       *audit.Record
	receiptUntil time.Duration
	lookUntil    time.Duration
}

func (w *Workstation) showReceipt() {
	w.screen.result, w.screen.receiptUntil = w.last, w.config.Uptime()+receiptLife
}

// lookFor keeps the camera on, and hears on show, for at least this long.
func (w *Workstation) lookFor(span time.Duration) {
	w.screen.lookUntil = max(w.screen.lookUntil, w.config.Uptime()+span)
}

// subject returns what should be on show, and its message if it has one beside the hears.
func (w *Workstation) subject(now time.Duration) (any, func() message.Message) {
	switch r := w.current; {
	case w.keys == nil || w.closed:
	case w.pairing != nil && w.pairing.answer == nil:
		return w.pairing, func() message.Message { return w.pairing.offer }
	case w.gate == nil:
	case r != nil && r.stage != Signing:
		return r, func() message.Message { return message.NewChallenge(r.challenge, r.payload) }
	case r == nil && w.proposal != nil:
		return w.proposal, func() message.Message { return w.proposal.packed }
	case now < w.screen.receiptUntil:
		return w.screen.result, func() message.Message { return message.NewReceipt(w.screen.result.Receipt) }
	case now < w.screen.lookUntil:
		return w, nil
	}
	return nil, nil
}

// advanceScreen shows the frame that is due, and returns the time until the next.
func (w *Workstation) advanceScreen() time.Duration {
	s, now := &w.screen, w.config.Uptime()
	if subject, pack := w.subject(now); subject != s.subject {
		s.subject, s.sender, s.frame, s.until, s.sinceHear = subject, nil, qrwire.Frame{}, now, 0
		if pack != nil {
			// Every message's size was checked when its request or proposal was taken on.
			s.sender, _ = qrwire.NewSender(qrwire.ToPhone, message.Pack(pack()))
		}
	}
	switch {
	case s.subject == nil && len(w.queue.active) == 0:
		return idleTick
	case s.subject == nil, w.current != nil && w.current.stage == Dispatching:
		// A hear's write must not stand between the gate and its dispatch.
		return idleTick / 10
	case now < s.until:
		return s.until - now
	}
	white := s.frame.White
	s.frame = qrwire.Frame{}
	if w.gate != nil && (s.sender == nil || s.sinceHear >= min(s.sender.Parts(), framesPerHear)) {
		s.frame, s.sinceHear = w.hear(white), 0
	}
	if s.frame.Text == "" && s.sender != nil {
		s.frame = s.sender.Next()
		s.sinceHear++
	}
	s.until = now + max(s.frame.Hold, time.Millisecond)
	if s.frame.Text == "" {
		s.until = now + idleTick
	}
	return s.until - now
}

// hear signs the present. It returns the zero Frame if the gate cannot vouch for the time.
// It is as dim as the frame before it, so that the screen does not flash.
func (w *Workstation) hear(white uint8) qrwire.Frame {
	now, err := w.gate.Now()
	if err != nil {
		w.setFault(err)
		return qrwire.Frame{}
	}
	hear := pulse.Hear{
		Executor: w.keys.executor.ID(), Session: w.session, IssuedAt: now, ExpiresAt: now + hearLife, Revoked: w.nextAcknowledged(),
		ChainLength: w.last.Receipt.Sequence, ChainHead: pulse.HashOf(w.last.Receipt).Tag(),
	}
	switch open := w.screen.subject.(type) {
	case *request:
		hear.Open, hear.Ticket = pulse.HashOf(open.challenge).Tag(), open.challenge.TicketHash.Tag()
		if hear.ExpiresAt = open.challenge.ExpiresAt; hear.ExpiresAt <= now {
			return qrwire.Frame{}
		}
	case *proposal:
		hear.Open = pulse.HashOf(open.signed).Tag()
	}
	var frame qrwire.Frame
	if hear, err = pulse.Sign(w.keys.executor, hear); err == nil {
		frame, err = qrwire.Single(qrwire.ToPhone, message.Pack(message.NewHear(hear)))
	}
	if err != nil {
		w.setFault(err)
		return qrwire.Frame{}
	}
	frame.White = white
	return frame
}

func (w *Workstation) wantsCamera() bool {
	switch w.screen.subject.(type) {
	case *pairing, *request, *proposal:
		return true
	}
	return w.keys != nil && !w.closed && (w.current != nil || w.config.Uptime() < w.screen.lookUntil)
}
