package workstation

import (
	"errors"
	"time"

	"github.com/pulse-qr/pulse-qr/gate"
	"github.com/pulse-qr/pulse-qr/internal/act/outcome"
	"github.com/pulse-qr/pulse-qr/internal/link/message"
	"github.com/pulse-qr/pulse-qr/internal/workstation/display"
	"github.com/pulse-qr/pulse-qr/pulse"
)

// signingLife is how long a delegate may hold the turn before it signs its challenge.
const signingLife = 3 * time.Second

// startNextTurn opens the next request's challenge, if the monitor is free.
func (u *unlocked) startNextTurn() {
	for u.paired != nil && u.paired.proposal == nil && u.queue.current == nil {
		r := u.queue.next(u.config.Uptime())
		if r == nil {
			return
		}
		if err := u.openChallenge(r); err != nil {
			u.finish(r, ReplyTo(err))
		}
	}
}

func (u *unlocked) openChallenge(r *request) error {
	// Route and ticket may have changed while the request was queued.
	found, err := u.catalog.Find(r.route.Form.Route)
	if err != nil {
		return err
	}
	if (found.Describes() || r.route.Describes()) && found.Form.Hash() != r.route.Form.Hash() {
		return errDescribedOtherwise
	}
	if err := r.bindTo(found); err != nil {
		return err
	}
	lease, err := u.admissible(r.Caller, r.route, r.act.Amount)
	if err != nil {
		return err
	}
	if err := u.keepDocuments(r); err != nil {
		return ownFailure(err)
	}
	action := r.action()
	life, last := r.nextChallengeLife(u.config.now())
	action.Life = life
	challenge, err := u.paired.gate.Challenge(lease.Terms.Policy.TicketHash, action)
	if err != nil {
		return ownFailure(err)
	}
	r.endsAt = min(r.endsAt, lease.Terms.Ticket.ExpiresAt)
	if last {
		r.endsAt = challenge.ExpiresAt
	}
	r.challenge, r.policy, u.queue.current = challenge, lease.Terms.Policy, r
	r.route.Expect()
	r.moveTo(Signing, u.config.Uptime())
	return nil
}

// takeSignature puts a request on the monitor, once its delegate has signed the challenge.
func (u *unlocked) takeSignature(r *request, signed pulse.Request, err error) {
	if u.queue.current != r || r.stage != Signing {
		return
	}
	challenge := pulse.HashOf(r.challenge)
	switch {
	case err != nil:
		reason := "the delegate did not sign its challenge: " + err.Error()
		u.finish(r, Reply{Outcome: outcome.Withdrawn, Reason: reason})
	case signed.ChallengeHash != challenge, signed.DelegateKey != r.Delegate, pulse.Verify(r.Delegate, signed) != nil:
		u.finish(r, Reply{Outcome: outcome.Forged, Reason: "the delegate's signature is not for its challenge"})
	default:
		r.signed = signed
		r.subject = &display.Subject{
			Message: r.message(), Bulk: r.documents.bulk, AwaitsAnswer: true,
			Open: challenge.Tag(), Ticket: r.challenge.TicketHash.Tag(), ExpiresAt: r.challenge.ExpiresAt,
		}
		r.moveTo(Waiting, u.config.Uptime())
	}
}

func (r *request) message() *message.Challenge {
	m := message.NewChallenge(r.challenge, r.payload)
	m.List = r.documents.list
	if r.documents.bulk != nil {
		m.BulkKey = r.documents.bulk.Key()
	}
	if r.endsAt > r.challenge.ExpiresAt {
		m.EndsAt = r.endsAt
	}
	return m
}

// endLapsed ends whatever has waited too long, or can no longer succeed.
func (u *unlocked) endLapsed() {
	uptime := u.config.Uptime()
	if u.pairing != nil && uptime >= u.pairing.until {
		u.pairing = nil
	}
	if p := u.paired; p != nil && p.proposal != nil && uptime >= p.proposal.until {
		p.proposal = nil
	}
	if r := u.queue.current; r != nil && r.stage != Dispatching {
		err := u.checkStillOpen(r)
		if err == nil {
			err = u.renewIfLapsed(r)
		}
		if err != nil {
			u.finish(r, ReplyTo(err))
		}
	}
}

var (
	errSessionEnded = endsAs(outcome.Stopped,
		errors.New("the gate's session ended, by a stop or a change of its clock; ask again"))
	errNotSigned = endsAs(outcome.Withdrawn, errors.New("the delegate did not sign its challenge in time"))
)

func (u *unlocked) checkStillOpen(r *request) error {
	now, lease := u.config.now(), u.lease(r.challenge.TicketHash)
	switch {
	case errors.Is(u.health.fault, gate.ErrClockRollback):
		return ownFailure(u.health.fault)
	case lease == nil || r.challenge.Session != u.paired.session:
		return errSessionEnded
	case lease.Over(now) != nil:
		return lease.Over(now)
	case r.stage == Signing && u.config.Uptime()-r.stageBegan >= signingLife:
		return errNotSigned
	}
	return nil
}

// endTurn frees the monitor of r, if r has it.
func (u *unlocked) endTurn(r *request) {
	if u.queue.current != r {
		return
	}
	if u.paired != nil {
		u.paired.gate.Withdraw(r.challenge)
	}
	u.queue.endTurn(u.config.Uptime())
	u.monitor.keepLooking(u.config.Uptime() + cameraLinger)
}
