package owner

import (
	"errors"
	"slices"

	"github.com/pulse-qr/pulse-qr/internal/storage/transaction"
	"github.com/pulse-qr/pulse-qr/pulse"
)

// Revoke stops a ticket's pulses and permits at once. Its signed revoke stays in
// [Owner.Unacknowledged] until the executor answers. Both hold even if the write
// fails, but then only until this process ends.
func (o *Owner) Revoke(ticket pulse.Hash) error {
	o.revoked.Store(ticket, true)
	var signed []pulse.Revoke
	err := o.transactions.Update(func(tx *transaction.Tx) error {
		stored, err := o.record(tx, ticket)
		if err == nil {
			signed, err = o.revokeAll(tx, stored.Ticket.Audience, []pulse.Hash{ticket})
		}
		return err
	})
	if err != nil {
		o.mu.Lock()
		defer o.mu.Unlock()
		o.unsaved = withRevokes(o.unsaved, signed...)
	}
	return err
}

// revokeAll revokes the tickets, and returns every revoke that the executor has yet to acknowledge.
func (o *Owner) revokeAll(
	tx *transaction.Tx, executor pulse.Hash, tickets []pulse.Hash,
) (pending []pulse.Revoke, err error) {
	if _, err := tx.Get(unackedKey(executor), &pending); err != nil {
		return nil, err
	}
	for _, ticket := range tickets {
		stored, err := o.record(tx, ticket)
		if err != nil {
			return nil, err
		}
		if stored.Ticket.Audience != executor {
			return nil, errors.New("a ticket can replace only tickets of the same executor")
		}
		revoke, err := pulse.Sign(o.config.Key, pulse.Revoke{Binding: stored.Policy.Binding})
		if err != nil {
			return nil, err
		}
		pending = withRevokes(pending, revoke)
		stored.Revoked = true
		tx.Put(ticketKey(ticket), stored)
		tx.Put(unackedKey(executor), pending)
	}
	return pending, nil
}

func withRevokes(list []pulse.Revoke, more ...pulse.Revoke) []pulse.Revoke {
	for _, revoke := range more {
		if !slices.Contains(list, revoke) {
			list = append(list, revoke)
		}
	}
	return list
}

// Unacknowledged returns the revokes that an executor has not yet confirmed as
// durable. Send them with everything.
func (o *Owner) Unacknowledged(executor pulse.Hash) (pending []pulse.Revoke, err error) {
	if _, err := transaction.Get(o.config.Store, unackedKey(executor), &pending); err != nil {
		return nil, err
	}
	o.mu.Lock()
	defer o.mu.Unlock()
	for _, revoke := range o.unsaved {
		if revoke.Executor == executor {
			pending = withRevokes(pending, revoke)
		}
	}
	return pending, nil
}

// Acknowledge takes the executor's signed list of the revokes that it has stored, and reports
// whether any of them was still unacknowledged.
func (o *Owner) Acknowledge(executor pulse.PublicKey, hear pulse.Hear) (changed bool, err error) {
	if err := pulse.Verify(executor, hear); err != nil {
		return false, err
	}
	drop := func(pending *[]pulse.Revoke) (dropped bool) {
		before := len(*pending)
		*pending = slices.DeleteFunc(*pending, func(r pulse.Revoke) bool {
			return r.Executor == executor.ID() && slices.Contains(hear.Revoked, r.TicketHash.Tag())
		})
		return len(*pending) < before
	}
	err = o.transactions.Update(func(tx *transaction.Tx) error {
		var pending []pulse.Revoke
		_, err := tx.Get(unackedKey(executor.ID()), &pending)
		changed = drop(&pending)
		if changed {
			tx.Put(unackedKey(executor.ID()), pending)
		}
		return err
	})
	if err != nil {
		return false, err
	}
	o.mu.Lock()
	defer o.mu.Unlock()
	return drop(&o.unsaved) || changed, nil
}
