package audit

import (
	"errors"
	"fmt"

	"github.com/pulse-qr/pulse-qr/pulse"
)

var errOverBudget = errors.New("it is over its ticket's budget")

// takeAmendment ends the ticket that t amends, and hands t all that was spent before it.
func (p *replay) takeAmendment(t *replayedTicket) error {
	old := p.tickets[t.Ticket.Amends]
	switch {
	case old == nil:
		return errors.New("no earlier entry grants the ticket that it amends")
	case old.amendedBy != nil:
		return errors.New("the ticket that it amends was amended already")
	}
	if err := pulse.CheckAmendment(old.Ticket, old.Policy, t.Ticket, t.Policy); err != nil {
		return fmt.Errorf("its ticket is no amendment: %w", err)
	}
	t.inherited = pulse.Spending{Uses: old.inherited.Uses + old.spent.Uses, Amounts: map[string]int64{}}
	for _, spent := range []pulse.Spending{old.inherited, old.spent} {
		for route, amount := range spent.Amounts {
			t.inherited.Amounts[route] += amount
		}
	}
	old.amendedBy = t
	p.end(t.Ticket.Amends)
	return nil
}

// checkCaps holds a ticket's own acts, with what it inherited, to its uses and to one route's budget.
// A cap that was lowered beneath the inherited sum is no fault until the ticket is used.
func (t *replayedTicket) checkCaps(route string) error {
	grant, _ := t.Ticket.Scope.Find(route)
	own, used := t.spent.Amounts[route]
	switch {
	case t.spent.Uses > 0 && t.spent.Uses+t.inherited.Uses > t.Ticket.MaxUses:
		return errors.New("its ticket's uses were already spent")
	case used && own > t.inherited.Left(grant):
		return errOverBudget
	}
	return nil
}
