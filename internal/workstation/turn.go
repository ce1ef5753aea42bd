package workstation

import (
	"errors"
	"slices"
	"time"

	"github.com/pulse-qr/pulse-qr/gate"
	"github.com/pulse-qr/pulse-qr/internal/act/outcome"
	"github.com/pulse-qr/pulse-qr/internal/link/message"
	"github.com/pulse-qr/pulse-qr/pulse"
)

// signingLife is how long a delegate may hold the turn before it signs its challenge.
const signingLife = 3 * time.Second

// fillTurn opens the challenges of as many requests as the monitor has room for.
func (u *unlocked) fillTurn() {
	for u.paired != nil && u.paired.proposal == nil {
		r := u.queue.next(u.config.Uptime())
		if r == nil {
			return
		}
		if err := u.openChallenge(r); err != nil {
			u.finish(r, ReplyTo(err))
			u.endSkipped()
			continue
		}
		if len(u.queue.turn) == 0 {
			u.queue.sittings++
		}
		u.queue.turn = append(u.queue.turn, r)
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
	r.challenge, r.hint, r.policy = challenge, message.HintOf(pulse.HashOf(challenge)), lease.Terms.Policy
	r.approval, r.ticketEndsAt = nil, lease.Terms.Ticket.ExpiresAt
	r.route.Expect()
	r.moveTo(Signing, u.config.Uptime())
	return nil
}

// takeSignature puts a request on the monitor, once its delegate has signed the challenge.
func (u *unlocked) takeSignature(r *request, signed pulse.Request, err error) {
	if !u.queue.inTurn(r) || r.stage != Signing {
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
		r.signed, r.listed = signed, r.message()
		r.moveTo(Waiting, u.config.Uptime())
	}
}

func (r *request) message() *message.Challenge {
	m := message.NewChallenge(r.challenge, r.payload)
	m.List, m.Place = r.documents.list, r.place()
	if r.documents.bulk != nil {
		m.BulkKey = r.documents.bulk.Key()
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
	for _, r := range slices.DeleteFunc(slices.Clone(u.queue.turn), isDispatching) {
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
	// Another act of the turn may have taken what this one needs.
	if _, err := lease.Spent.After(lease.Terms.Ticket, r.challenge.Route, r.challenge.Amount); err != nil {
		return newRefusal(pulse.Used, err.Error())
	}
	return nil
}

// endTurn frees the monitor of r, if r has it.
func (u *unlocked) endTurn(r *request) {
	if !u.queue.inTurn(r) {
		return
	}
	if u.paired != nil {
		u.paired.gate.Withdraw(r.challenge)
	}
	u.queue.endTurn(r, u.config.Uptime())
	if r.entry.Act != nil || r.denial.Load() != nil {
		u.monitor.listing.standsUntil = 0 // only the owner can cause this change
	}
	u.monitor.keepLooking(u.config.Uptime() + cameraLinger)
}
