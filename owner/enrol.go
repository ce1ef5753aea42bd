package owner

import (
	"errors"
	"slices"

	"github.com/pulse-qr/pulse-qr/internal/ledger"
	"github.com/pulse-qr/pulse-qr/pulse"
)

// Enrolment is what the owner decides about a new ticket.
type Enrolment struct {
	// Ticket is unsigned, and its times are the executor's. Enrol sets the issuer.
	Ticket pulse.Ticket
	// Band requires a heartbeat from the owner's Sensor. Nil is PULSE ONLY.
	Band *pulse.Band
	// Replaces are revoked in the same write.
	Replaces []pulse.Hash
}

// Enrol signs a ticket and its policy, which can never change afterwards.
func (o *Owner) Enrol(enrolment Enrolment) (Holding, error) {
	stored, err := o.signTerms(enrolment)
	if err != nil {
		return Holding{}, err
	}
	key := ticketKey(stored.Policy.TicketHash)
	err = ledger.Update(o.config.Store, func(tx *ledger.Tx) error {
		if found, err := tx.Get(key, new(record)); err != nil || found {
			return errors.Join(err, errors.New("this ticket cannot be enrolled twice; a change needs a new one"))
		}
		tx.Put(key, stored)
		return o.revokeAll(tx, stored.Ticket.Audience, enrolment.Replaces)
	})
	if err != nil {
		return Holding{}, err
	}
	return stored.Holding, nil
}

func (o *Owner) signTerms(enrolment Enrolment) (stored record, err error) {
	ticket := enrolment.Ticket
	if len(ticket.Scope) == 0 || ticket.MaxUses < 1 || ticket.ExpiresAt <= ticket.IssuedAt {
		return stored, errors.New("a ticket needs at least one route, one use, and some time to live")
	}
	heartbeat := pulse.NewHeartbeatPolicy(pulse.SourceNone, pulse.Hash{})
	if band := enrolment.Band; band != nil {
		if o.config.Sensor == nil {
			return stored, errors.New("a heartbeat ticket needs a sensor")
		}
		if err := band.Check(); err != nil {
			return stored, err
		}
		if stored.BandSalt, err = pulse.NewNonce(o.config.Random); err != nil {
			return stored, err
		}
		stored.Band = *band
		heartbeat = pulse.NewHeartbeatPolicy(o.config.Sensor.Source(), band.Commitment(stored.BandSalt))
	}
	ticket.Issuer = o.config.Key.ID()
	if stored.Ticket, err = pulse.Sign(o.config.Key, ticket); err != nil {
		return stored, err
	}
	stored.ClockMark = ticket.IssuedAt
	stored.Policy, err = pulse.Sign(o.config.Key, pulse.Policy{Binding: stored.Ticket.Binding(), Heartbeat: heartbeat})
	return stored, err
}

// Revoke stops a ticket's pulses and permits at once, even if the write fails.
// Its signed revoke stays in [Owner.Unacknowledged] until the executor answers.
func (o *Owner) Revoke(ticket pulse.Hash) error {
	o.revoked.Store(ticket, true)
	return ledger.Update(o.config.Store, func(tx *ledger.Tx) error {
		stored, err := o.record(tx, ticket)
		if err != nil {
			return err
		}
		return o.revokeAll(tx, stored.Ticket.Audience, []pulse.Hash{ticket})
	})
}

func (o *Owner) revokeAll(tx *ledger.Tx, executor pulse.Hash, tickets []pulse.Hash) error {
	var pending []pulse.Revoke
	if _, err := tx.Get(unackedKey(executor), &pending); err != nil {
		return err
	}
	for _, ticket := range tickets {
		stored, err := o.record(tx, ticket)
		if err != nil {
			return err
		}
		if stored.Ticket.Audience != executor {
			return errors.New("a ticket can replace only tickets of the same executor")
		}
		revoke, err := pulse.Sign(o.config.Key, pulse.Revoke{Binding: stored.Policy.Binding})
		if err != nil {
			return err
		}
		if !slices.Contains(pending, revoke) {
			pending = append(pending, revoke)
		}
		stored.Revoked = true
		tx.Put(ticketKey(ticket), stored)
		tx.Put(unackedKey(executor), pending)
	}
	return nil
}

// Unacknowledged returns the revokes that an executor has not yet confirmed as
// durable. Send them with everything.
func (o *Owner) Unacknowledged(executor pulse.Hash) (pending []pulse.Revoke, err error) {
	_, err = ledger.Get(o.config.Store, unackedKey(executor), &pending)
	return pending, err
}

// Acknowledge takes the executor's signed word on which revokes it has stored,
// and reports whether any of them was still waiting for it.
func (o *Owner) Acknowledge(executor pulse.PublicKey, hear pulse.Hear) (changed bool, err error) {
	if err := pulse.Verify(executor, hear); err != nil {
		return false, err
	}
	err = ledger.Update(o.config.Store, func(tx *ledger.Tx) error {
		var pending []pulse.Revoke
		if _, err := tx.Get(unackedKey(executor.ID()), &pending); err != nil {
			return err
		}
		rest := slices.DeleteFunc(pending, func(r pulse.Revoke) bool { return slices.Contains(hear.Revoked, r.TicketHash.Tag()) })
		if changed = len(rest) < len(pending); changed {
			tx.Put(unackedKey(executor.ID()), rest)
		}
		return nil
	})
	return changed && err == nil, err
}
