package gate

import (
	"errors"

	"github.com/pulse-qr/pulse-qr/pulse"
)

// amend stores a new lease in the place of the one that its ticket amends. Both are in one
// write, so an act is either counted in both or refused.
func (g *Gate) amend(c *change, lease Lease) error {
	ticket, hash := lease.Terms.Ticket, lease.Terms.Policy.TicketHash
	old, err := g.lease(c, ticket.Amends)
	if errors.Is(err, errUnknownTicket) {
		return forged("ticket", "it amends one that is not registered here")
	} else if err != nil {
		return err
	}
	if err := pulse.CheckAmendment(old.Terms.Ticket, old.Terms.Policy, ticket, lease.Terms.Policy); err != nil {
		return forged("ticket", err)
	}
	if old.AmendedBy != (pulse.Hash{}) {
		return forged("ticket", "the one that it amends was amended already")
	}
	// The owner's revoke of the old ticket may have come first. Any other end is the new one's too.
	lease.Spent, lease.Ended, lease.Expired = old.Spent, old.Ended, old.Expired
	if err := lease.Over(c.now); err != nil {
		return err
	}
	g.fences.revoke(ticket.Amends)
	old.Revoked, old.AmendedBy = true, hash
	c.putLease(ticket.Amends, old)
	c.putLease(hash, lease)
	return nil
}
