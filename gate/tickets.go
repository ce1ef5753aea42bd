package gate

import (
	"cmp"
	"errors"
	"slices"

	"github.com/pulse-qr/pulse-qr/pulse"
)

// Register pins a ticket and its policy. Registering the same pair again changes nothing.
// A ticket that amends another revokes it, and takes over its spending, in the same write.
func (g *Gate) Register(ticket pulse.Ticket, policy pulse.Policy) error {
	terms := Terms{ticket, policy}
	if err := g.checkTerms(terms); err != nil {
		return err
	}
	return g.update(func(c *change) error {
		lease, err := g.lease(c, policy.TicketHash)
		switch {
		case errors.Is(err, errUnknownTicket):
			lease = Lease{Terms: terms, Ended: ticket.IssuedAt < c.head.ResetAt}
			if ticket.Amends != (pulse.Hash{}) {
				return g.amend(c, lease)
			}
			c.putLease(policy.TicketHash, lease)
		case err != nil:
			return err
		case !lease.Revoked && lease.Terms.Policy != policy:
			return cmp.Or(lease.Over(c.now),
				forged("policy", "the ticket already has another; a change needs a new ticket"))
		}
		return lease.Over(c.now)
	})
}

// Lease returns a snapshot of a ticket.
func (g *Gate) Lease(ticket pulse.Hash) (lease Lease, err error) {
	err = g.updateAnyTime(func(c *change) (err error) {
		lease, err = g.lease(c, ticket)
		return err
	})
	return lease, err
}

// Accept stores p as the ticket's newest pulse. That includes one whose heartbeat failed: it
// returns nil, and leaves the lease SILENT. An act that is pending under an older pulse is blocked
// before the write begins.
func (g *Gate) Accept(ticket pulse.Hash, p pulse.Pulse) error {
	terms, err := g.termsOf(ticket)
	if err != nil {
		return err
	}
	refusal := g.checkPulse(terms, p)
	if refusal == nil {
		refusal = g.fences.hear(p)
	}
	return g.updateLease(ticket, func(c *change, lease Lease) error {
		if refusal != nil {
			return refusal
		}
		if !g.fences.isReceiving() || !c.head.Receiving {
			return errNotReceiving
		}
		if err := checkNewest(p, lease.highWater(), lease.Session, c.now); err != nil {
			return err
		}
		lease.Pulse, lease.PulseUsed = &p, false
		c.putLease(ticket, lease)
		return nil
	})
}

func (g *Gate) termsOf(ticket pulse.Hash) (Terms, error) {
	if cached, ok := g.terms.Load(ticket); ok {
		return cached.(Terms), nil
	}
	lease, err := g.Lease(ticket)
	if err == nil && !lease.Revoked {
		g.terms.Store(ticket, lease.Terms)
	}
	return lease.Terms, err
}

// Revoke ends tickets for good, registered or not. Each authentic revoke holds
// in this process at once, even beside a forged one. Only a nil error says that
// all are durable: until then, deliver them again and acknowledge nothing.
func (g *Gate) Revoke(revokes ...pulse.Revoke) error {
	var forgery error
	unsaved := slices.DeleteFunc(slices.Clone(revokes), func(r pulse.Revoke) bool {
		err := g.authentic("revoke", pulse.Verify(g.issuer, r), r.Binding, r.TicketHash)
		if err == nil {
			g.fences.revoke(r.TicketHash)
		}
		forgery = cmp.Or(forgery, err)
		_, durable := g.durable.Load(r.TicketHash)
		return err != nil || durable
	})
	if len(unsaved) == 0 {
		return forgery
	}
	err := g.updateAnyTime(func(c *change) error {
		for _, revoke := range unsaved {
			var stored record
			if _, err := c.Get(ticketKey(revoke.TicketHash), &stored); err != nil {
				return err
			}
			stored.Revoked = true
			c.Put(ticketKey(revoke.TicketHash), stored)
		}
		return nil
	})
	if err != nil {
		return err
	}
	for _, revoke := range unsaved {
		g.durable.Store(revoke.TicketHash, true)
	}
	return forgery
}
