package owner

import (
	"cmp"
	"errors"

	"github.com/pulse-qr/pulse-qr/internal/storage/transaction"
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
	err = o.transactions.Update(func(tx *transaction.Tx) error {
		if found, err := tx.Get(key, new(record)); err != nil || found {
			return cmp.Or(err, errors.New("this ticket cannot be enrolled twice; a change needs a new one"))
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
		stored.BandSalt, err = pulse.NewNonce(o.config.Random)
		if err != nil {
			return stored, err
		}
		stored.Band = *band
		heartbeat = pulse.NewHeartbeatPolicy(o.config.Sensor.Source(), band.Commitment(stored.BandSalt))
	}
	ticket.Issuer = o.config.Key.ID()
	stored.Ticket, err = pulse.Sign(o.config.Key, ticket)
	if err != nil {
		return stored, err
	}
	stored.ClockMark = ticket.IssuedAt
	stored.Policy, err = pulse.Sign(o.config.Key, pulse.Policy{Binding: stored.Ticket.Binding(), Heartbeat: heartbeat})
	return stored, err
}
