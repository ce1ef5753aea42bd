package workstation

import (
	"errors"
	"slices"
	"time"

	"github.com/pulse-qr/pulse-qr/gate"
	"github.com/pulse-qr/pulse-qr/internal/act/outcome"
	"github.com/pulse-qr/pulse-qr/pulse"
)

// signingLife is how long a delegate may hold the turn before it signs its challenge.
const signingLife = 3 * time.Second

// answered is a challenge that has left the screen. The phone may show its approval a while longer.
type answered struct {
	challenge pulse.Challenge
	policy    pulse.Policy
	consumed  bool
}

// nextTurn opens the next request's challenge, if the screen is free.
func (w *Workstation) nextTurn() {
	for w.current == nil && w.proposal == nil {
		r := w.queue.next(w.config.Uptime())
		if r == nil {
			return
		}
		if err := w.openChallenge(r); err != nil {
			w.finish(r, replyTo(err))
		}
	}
}

func (w *Workstation) openChallenge(r *request) error {
	// Route and ticket may have changed while the request was queued.
	d, _ := w.delegateWith(r.Delegate)
	if err := r.read(w.routes); err != nil {
		return err
	}
	if err := w.checkAllowed(r, d); err != nil {
		return err
	}
	challenge, err := w.gate.Challenge(d.Ticket, r.action())
	if err != nil {
		return failure(err)
	}
	r.challenge, r.policy, w.current = challenge, w.leases[d.Ticket].Terms.Policy, r
	w.move(r, Signing)
	return nil
}

func (w *Workstation) takeSignature(r *request, signed pulse.Request, err error) {
	switch {
	case w.current != r || r.stage != Signing:
	case err != nil:
		w.finish(r, Reply{Outcome: outcome.Withdrawn, Reason: "the delegate did not sign its challenge: " + err.Error()})
	case signed.ChallengeHash != pulse.HashOf(r.challenge) || signed.DelegateKey != r.Delegate || pulse.Verify(r.Delegate, signed) != nil:
		w.finish(r, Reply{Outcome: outcome.Forged, Reason: "the delegate's signature is not for its challenge"})
	default:
		r.signed = signed
		w.move(r, Waiting)
	}
}

// lapse ends whatever has waited too long, or can no longer succeed.
func (w *Workstation) lapse() {
	uptime := w.config.Uptime()
	if w.pairing != nil && uptime >= w.pairing.until {
		w.pairing = nil
	}
	if w.proposal != nil && uptime >= w.proposal.until {
		w.proposal = nil
	}
	if r := w.current; r != nil && r.stage != Dispatching {
		if err := w.checkStillOpen(r, uptime-r.since); err != nil {
			w.finish(r, replyTo(err))
		}
	}
}

func (w *Workstation) checkStillOpen(r *request, waited time.Duration) error {
	lease := w.leases[r.challenge.TicketHash]
	switch {
	case errors.Is(w.fault, gate.ErrClockRollback):
		return failure(w.fault)
	case lease == nil || r.challenge.Session != w.session:
		return &verdictError{outcome.Stopped, errors.New("the gate's session ended, by a stop or a change of its clock; ask again")}
	case lease.Over(w.now()) != nil:
		return lease.Over(w.now())
	case r.stage == Signing && waited >= signingLife:
		return &verdictError{outcome.Withdrawn, errors.New("the delegate did not sign its challenge in time")}
	case w.now() >= r.challenge.ExpiresAt:
		return &verdictError{outcome.Silent, errors.New("the owner did not approve in time; ask again when they are at the workstation")}
	}
	return nil
}

// endWaiting ends the chosen requests, but for those already in the gate's hands.
func (w *Workstation) endWaiting(chosen func(*request) bool, reply Reply) {
	candidates := slices.Clone(w.queue.waiting)
	if w.current != nil && w.current.stage != Dispatching {
		candidates = append(candidates, w.current)
	}
	for _, r := range candidates {
		if chosen(r) {
			w.finish(r, reply)
		}
	}
}

// leaveScreen frees the screen of r, if r has it.
func (w *Workstation) leaveScreen(r *request) {
	const remembered = 8
	if w.current != r {
		return
	}
	if w.gate != nil {
		w.gate.Withdraw(r.challenge)
	}
	consumed := r.entry.Act != nil
	w.current = nil
	w.answered = append(w.answered[max(0, len(w.answered)-remembered+1):], answered{r.challenge, r.policy, consumed})
	w.queue.endTurn(r.Delegate, consumed, w.config.Uptime())
	w.lookFor(cameraLinger)
}
