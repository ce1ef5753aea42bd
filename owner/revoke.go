package owner

import (
	"errors"
	"maps"
	"slices"

	"github.com/pulse-qr/pulse-qr/internal/storage/transaction"
	"github.com/pulse-qr/pulse-qr/pulse"
)

// Revoke stops a ticket's pulses and permits at once. Its signed revoke stays in
// [Owner.Unacknowledged] until the executor answers. Both hold even if the store
// fails, but then only for this Owner: call Revoke again until it returns nil.
func (o *Owner) Revoke(ticket pulse.Hash) error {
	o.revoked.Store(ticket, true)
	acknowledged := o.unsavedRevokes()[ticket]
	err := o.transactions.Update(func(tx *transaction.Tx) error {
		stored, err := o.record(ticket)
		switch {
		case err != nil:
			return err
		case acknowledged:
			tx.Put(ticketKey(ticket), stored)
			return nil
		}
		return o.revokeAll(tx, stored.Ticket.Audience, []pulse.Hash{ticket})
	})
	o.mu.Lock()
	defer o.mu.Unlock()
	if err == nil || errors.Is(err, ErrUnknownTicket) {
		delete(o.unsaved, ticket)
	} else if !o.unsaved[ticket] {
		o.unsaved[ticket] = false
	}
	return err
}

func (o *Owner) unsavedRevokes() map[pulse.Hash]bool {
	o.mu.Lock()
	defer o.mu.Unlock()
	return maps.Clone(o.unsaved)
}

// revokeAll marks the tickets revoked, and lists their revokes as unacknowledged in the same write.
func (o *Owner) revokeAll(tx *transaction.Tx, executor pulse.Hash, tickets []pulse.Hash) error {
	var pending []pulse.Revoke
	if _, err := tx.Get(unackedKey(executor), &pending); err != nil {
		return err
	}
	for _, ticket := range tickets {
		stored, err := o.record(ticket)
		if err != nil {
			return err
		}
		if stored.Ticket.Audience != executor {
			return errors.New("a ticket can replace only tickets of the same executor")
		}
		pending, err = o.withRevoke(pending, stored.Policy.Binding)
		if err != nil {
			return err
		}
		stored.Revoked = true
		tx.Put(ticketKey(ticket), stored)
		tx.Put(unackedKey(executor), pending)
	}
	return nil
}

func listsRevoke(list []pulse.Revoke, ticket pulse.Binding) bool {
	return slices.ContainsFunc(list, func(r pulse.Revoke) bool { return r.Binding == ticket })
}

func (o *Owner) withRevoke(list []pulse.Revoke, ticket pulse.Binding) ([]pulse.Revoke, error) {
	if listsRevoke(list, ticket) {
		return list, nil
	}
	revoke, err := pulse.Sign(o.config.Key, pulse.Revoke{Binding: ticket})
	return append(list, revoke), err
}

// acknowledged takes a ticket as it is stored. A stored revoke leaves the list only on the executor's word.
func (o *Owner) acknowledged(stored Holding) (bool, error) {
	acknowledged, unsaved := o.unsavedRevokes()[stored.Policy.TicketHash]
	if unsaved || !stored.Revoked {
		return acknowledged, nil
	}
	var pending []pulse.Revoke
	_, err := transaction.Get(o.config.Store, unackedKey(stored.Ticket.Audience), &pending)
	return err == nil && !listsRevoke(pending, stored.Policy.Binding), err
}

// Unacknowledged returns the revokes that an executor has not yet confirmed as
// durable. Send them with everything.
func (o *Owner) Unacknowledged(executor pulse.Hash) (pending []pulse.Revoke, err error) {
	if _, err := transaction.Get(o.config.Store, unackedKey(executor), &pending); err != nil {
		return nil, err
	}
	for ticket, acknowledged := range o.unsavedRevokes() {
		stored, err := o.record(ticket)
		if err == nil && !acknowledged && stored.Ticket.Audience == executor {
			pending, err = o.withRevoke(pending, stored.Policy.Binding)
		}
		if err != nil && !errors.Is(err, ErrUnknownTicket) {
			return nil, err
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
	listed := func(r pulse.Revoke) bool { return slices.Contains(hear.Revoked, r.TicketHash.Tag()) }
	waiting, err := o.Unacknowledged(executor.ID())
	if err != nil || !slices.ContainsFunc(waiting, listed) {
		return false, err
	}
	err = o.transactions.Update(func(tx *transaction.Tx) error {
		var pending []pulse.Revoke
		_, err := tx.Get(unackedKey(executor.ID()), &pending)
		if slices.ContainsFunc(pending, listed) {
			tx.Put(unackedKey(executor.ID()), slices.DeleteFunc(pending, listed))
		}
		return err
	})
	if err != nil {
		return false, err
	}
	o.mu.Lock()
	defer o.mu.Unlock()
	for _, revoke := range waiting {
		if _, unsaved := o.unsaved[revoke.TicketHash]; unsaved && listed(revoke) {
			o.unsaved[revoke.TicketHash] = true
		}
	}
	return true, nil
}
