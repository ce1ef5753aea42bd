package workstation

import (
	"time"

	"github.com/pulse-qr/pulse-qr/gate"
	"github.com/pulse-qr/pulse-qr/internal/act/outcome"
	"github.com/pulse-qr/pulse-qr/internal/act/payload"
	"github.com/pulse-qr/pulse-qr/internal/act/renewal"
	"github.com/pulse-qr/pulse-qr/pulse"
)

// TicketView is a delegate's ticket as every front end shows it.
type TicketView struct {
	Hash  pulse.Hash
	State pulse.State
	// Words says plainly whether the ticket can act. CanAsk is true if it can.
	Words     string
	CanAsk    bool
	Heartbeat bool
	ExpiresAt time.Time
	// Ended says that the ticket is revoked or expired.
	Ended             bool
	UsesLeft, MaxUses int64
	Budgets           []BudgetView
}

// BudgetView is one route of a ticket. Its amounts are in minor units.
type BudgetView struct {
	Route       string
	Left, Total int64
	// LeftText and TotalText are the amounts in the route's currency. They are empty if it has no amount.
	LeftText, TotalText string
	// Outdated says that the route has changed or is gone, so that the ticket no longer covers it.
	Outdated bool
	// Change names the files behind that, unless the ticket has ended anyway.
	Change string
}

// Words says what is left. It is empty for a route without an amount.
func (b BudgetView) Words() string {
	switch {
	case b.Change != "":
		return "not as granted, so the ticket needs amending (" + b.Change + ")"
	case b.Outdated:
		return "changed or gone, so the ticket needs amending"
	case b.LeftText != "":
		return b.LeftText + " left"
	}
	return ""
}

// TicketOf describes a delegate's ticket. It is nil if the delegate has none.
func (v View) TicketOf(d DelegateView) *TicketView {
	lease := d.Lease
	if lease == nil {
		return nil
	}
	signed, policy := lease.Terms.Ticket, lease.Terms.Policy
	ticket := &TicketView{
		Hash:      policy.TicketHash,
		State:     lease.State(v.Now),
		Words:     v.ticketWords(d),
		CanAsk:    v.CanAsk(d),
		Heartbeat: policy.Heartbeat.Required(),
		ExpiresAt: signed.ExpiresAt.Time(),
		Ended:     lease.Over(v.Now) != nil,
		UsesLeft:  signed.MaxUses - lease.Spent.Uses,
		MaxUses:   signed.MaxUses,
	}
	for _, grant := range signed.Scope {
		form, current := v.formOf(grant)
		budget := BudgetView{
			Route: grant.Route, Left: lease.Spent.Left(grant), Total: grant.MaxAmount, Outdated: !current,
			Change: d.Changes[grant.Route],
		}
		if current && form.HasAmount() {
			budget.LeftText, budget.TotalText = form.FormatAmount(budget.Left), form.FormatAmount(budget.Total)
		}
		ticket.Budgets = append(ticket.Budgets, budget)
	}
	return ticket
}

// formOf finds a grant's route, unless that has changed since the ticket was granted.
func (v View) formOf(grant pulse.Grant) (payload.Form, bool) {
	for _, r := range v.Routes {
		if r.Form.Route == grant.Route && r.Form.Hash() == grant.RouteHash {
			return r.Form, true
		}
	}
	return payload.Form{}, false
}

// Budget is that of the named route or, if the ticket lacks it, of the first one.
func (t TicketView) Budget(route string) BudgetView {
	for _, budget := range t.Budgets {
		if budget.Route == route {
			return budget
		}
	}
	if len(t.Budgets) == 0 {
		return BudgetView{}
	}
	return t.Budgets[0]
}

// CanAsk reports whether the delegate has a ticket that can still act.
func (v View) CanAsk(d DelegateView) bool {
	return d.Lease != nil && d.Lease.Over(v.Now) == nil && !d.Lease.Spent.Exhausted(d.Lease.Terms.Ticket)
}

// ticketWords passes over the pulse, which is absent or used between any two acts of a healthy ticket.
func (v View) ticketWords(d DelegateView) string {
	switch {
	case d.Lease == nil:
		return "No ticket"
	case d.Lease.Over(v.Now) != nil:
		return outcome.Outcome(gate.StateOf(d.Lease.Over(v.Now))).Words()
	case !v.CanAsk(d):
		return outcome.Used.Words()
	}
	return "Ready"
}

// Standing says in a word or three how long a delegate can still ask, or why it cannot.
func (v View) Standing(d DelegateView) string {
	if !v.CanAsk(d) {
		return v.ticketWords(d)
	}
	return renewal.Span((d.Lease.Terms.Ticket.ExpiresAt - v.Now).Duration()) + " left"
}

// PulseWindow says how much is left of the five seconds that the delegate's last pulse opened, and
// what they are good for. It takes the time, so that a bar can drain between views. d must have a ticket.
func (d DelegateView) PulseWindow(now pulse.Millis) (left pulse.Millis, words string) {
	lease := d.Lease
	if lease.Over(now) != nil {
		return 0, "Needs a new ticket"
	}
	if p := lease.Pulse; p != nil && p.Session == lease.Session && !p.Failing() {
		left = min(max(p.Deadline()-now, 0), pulse.Window)
	}
	switch {
	case left == 0:
		return 0, "No approval in view"
	case lease.PulseUsed:
		return left, "Approval used"
	}
	return left, "Approval valid"
}
