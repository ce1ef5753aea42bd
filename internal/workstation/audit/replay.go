package audit

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/pulse-qr/pulse-qr/gate"
	"github.com/pulse-qr/pulse-qr/internal/act/outcome"
	"github.com/pulse-qr/pulse-qr/internal/act/payload"
	"github.com/pulse-qr/pulse-qr/pulse"
)

// replay holds each act to the ticket that the owner signed. An act is logged when it ends, so one
// that ran long may come after later acts, or after its ticket's end: no rule relies on their order.
type replay struct {
	tickets map[pulse.Hash]*replayedTicket
	order   []*replayedTicket
	// endedAt is when each ticket was revoked, or ended with all the others.
	endedAt map[pulse.Hash]pulse.Millis
	// latest is the latest time of any entry since the gate's clock was last taken anew.
	latest pulse.Millis
}

type replayedTicket struct {
	gate.Terms
	policyHash pulse.Hash
	delegate   string
	key        pulse.PublicKey
	forms      map[string]payload.Form
	spent      pulse.Spending // by its own acts
	// inherited is what the tickets before it spent, if it amends one. amendedBy is the next.
	inherited pulse.Spending
	amendedBy *replayedTicket
	pulses    []usedPulse
}

type usedPulse struct {
	counter, entry int64
	consumedAt     pulse.Millis
}

func newReplay() *replay {
	return &replay{tickets: map[pulse.Hash]*replayedTicket{}, endedAt: map[pulse.Hash]pulse.Millis{}}
}

// take replays a record. Its signatures are checked elsewhere.
func (p *replay) take(r Record) error {
	p.latest = max(p.latest, r.Receipt.IssuedAt)
	switch e := r.Entry; {
	case (e.Terms != nil) != (r.Outcome() == outcome.Enrolled),
		(e.Revoke != nil) != (r.Outcome() == outcome.TicketRevoked),
		e.Act != nil && (e.Terms != nil || e.Revoke != nil || endsEveryTicket(r.Outcome())):
		return errors.New("its outcome does not fit what it holds")
	case e.Act != nil:
		return p.takeAct(r)
	case e.Terms != nil:
		return p.takeTicket(r)
	case e.Revoke != nil:
		p.end(e.Revoke.TicketHash)
	case endsEveryTicket(r.Outcome()):
		for ticket := range p.tickets {
			p.end(ticket)
		}
		p.latest = r.Receipt.IssuedAt
	}
	return nil
}

func endsEveryTicket(event outcome.Outcome) bool {
	return event == outcome.TicketsEnded || event == outcome.Paired
}

func (p *replay) end(ticket pulse.Hash) { p.endedAt[ticket] = cmp.Or(p.endedAt[ticket], p.latest) }

func (p *replay) takeTicket(r Record) error {
	e, ticket := r.Entry, r.Entry.Terms.Ticket
	binding := ticket.Binding()
	switch {
	case e.Terms.Policy.Binding != binding || binding.Executor != r.Receipt.Executor:
		return errors.New("its ticket or policy is for another workstation or ticket")
	case e.DelegateKey.ID() != ticket.Delegate:
		return errors.New("its ticket is for another delegate's key")
	case carriesName(ticket.Nonce) && NameNonce(ticket.Nonce, e.Delegate) != ticket.Nonce:
		return errors.New("its ticket was granted to a delegate of another name")
	}
	forms, err := formsOf(e)
	if err != nil {
		return err
	}
	if earlier := p.tickets[binding.TicketHash]; earlier != nil {
		// A ticket is logged again if a write failed the first time. That gives nothing back.
		if earlier.Policy != e.Terms.Policy || earlier.delegate != e.Delegate {
			return errors.New("its ticket was logged before, with another policy or name")
		}
		return nil
	}
	added := &replayedTicket{
		Terms: *e.Terms, policyHash: pulse.HashOf(e.Terms.Policy), delegate: e.Delegate, key: e.DelegateKey,
		forms: forms,
	}
	if ticket.Amends != (pulse.Hash{}) {
		if err := p.takeAmendment(added); err != nil {
			return err
		}
	}
	p.tickets[binding.TicketHash], p.order = added, append(p.order, added)
	return nil
}

// formsOf returns the forms in a ticket's entry by route, if they are the ones that the ticket names.
func formsOf(e Entry) (map[string]payload.Form, error) {
	forms, ticket := map[string]payload.Form{}, e.Terms.Ticket
	for _, encoded := range e.Forms {
		form, err := payload.ParseForm(encoded)
		if grant, _ := ticket.Scope.Find(form.Route); err != nil || grant.RouteHash != pulse.Sum(encoded) {
			return nil, errors.New("it describes a route that its ticket does not grant")
		}
		form.Fields = nil // only the unit is needed, and a log may have many tickets
		forms[form.Route] = form
	}
	if carriesName(ticket.Nonce) && len(forms) != len(ticket.Scope) {
		return nil, errors.New("it does not describe every route of its ticket")
	}
	return forms, nil
}

func (p *replay) takeAct(r Record) error {
	act := r.Entry.Act
	t := p.tickets[act.Challenge.TicketHash]
	if t == nil {
		return errors.New("no earlier entry grants its ticket")
	}
	endedAt, ended := p.endedAt[act.Challenge.TicketHash]
	clockWentBack := r.Receipt.IssuedAt < act.ConsumedAt
	switch {
	case act.Permit.Binding != t.Policy.Binding || act.Pulse.PolicyHash != t.policyHash ||
		(act.Pulse.Heartbeat != nil) != t.Policy.Heartbeat.Required():
		return errors.New("its permit or pulse does not fit its ticket and policy")
	case r.Entry.DelegateKey != t.key || act.Request.DelegateKey != t.key || r.Entry.Delegate != t.delegate:
		return fmt.Errorf("it names another delegate than its ticket's, which is %s", t.delegate)
	case act.ConsumedAt < t.Ticket.IssuedAt || act.ConsumedAt >= t.Ticket.ExpiresAt:
		return errors.New("it was consumed outside its ticket's life")
	case ended && act.ConsumedAt > endedAt && !clockWentBack:
		return errors.New("it was consumed after its ticket was revoked or ended")
	}
	t.pulses = append(t.pulses, usedPulse{act.Pulse.Counter, r.Receipt.Sequence, act.ConsumedAt})
	return t.spend(r.Entry)
}

func (t *replayedTicket) spend(e Entry) error {
	route, amount := e.Act.Challenge.Route, e.Act.Challenge.Amount
	form, known := t.forms[route]
	if !known {
		form = guessForm(e)
		t.forms[route] = form
	}
	grant, granted := t.Ticket.Scope.Find(route)
	switch {
	case !granted:
		return errors.New("its ticket does not cover its route")
	case !showsAmount(form, amount, e.Amount):
		return fmt.Errorf("it shows the amount %s, and the owner approved %d minor units",
			payload.Quote(e.Amount), amount)
	case amount < 0 || amount > grant.MaxAmount:
		return errOverBudget
	}
	count(&t.spent, route, amount)
	err := t.checkCaps(route)
	for later := t.amendedBy; later != nil && err == nil; later = later.amendedBy {
		count(&later.inherited, route, amount)
		err = later.checkCaps(route)
	}
	return err
}

// count adds an act to what is spent.
func count(spent *pulse.Spending, route string, amount int64) {
	if spent.Amounts == nil {
		spent.Amounts = map[string]int64{}
	}
	spent.Uses++
	spent.Amounts[route] += amount
}

// checkCounters requires that each ticket's pulses were used once each, and in the order of their counters.
func (p *replay) checkCounters() error {
	for _, t := range p.order {
		slices.SortStableFunc(t.pulses, func(a, b usedPulse) int { return cmp.Compare(a.counter, b.counter) })
		for i := 1; i < len(t.pulses); i++ {
			switch lower, higher := t.pulses[i-1], t.pulses[i]; {
			case lower.counter == higher.counter:
				return fmt.Errorf("entry %d: its pulse was already used by entry %d", higher.entry, lower.entry)
			case lower.consumedAt > higher.consumedAt:
				return fmt.Errorf("entry %d: its pulse is older than the one that entry %d had used",
					lower.entry, higher.entry)
			}
		}
	}
	return nil
}

// TicketReport is what the signed objects say was done under one ticket.
type TicketReport struct {
	Delegate string
	Key      pulse.PublicKey
	Acts     int64
	// Spent has a line for each route that spent money, as in "pay 12.50 USD".
	Spent []string
	// LabelsSigned is false for a ticket of format 1, whose owner signed neither the name nor the currency.
	LabelsSigned bool
}

// report lists the tickets that were used.
func (p *replay) report() (reports []TicketReport) {
	for _, t := range p.order {
		report := TicketReport{
			Delegate: t.delegate, Key: t.key, Acts: t.spent.Uses, LabelsSigned: carriesName(t.Ticket.Nonce),
		}
		for _, grant := range t.Ticket.Scope {
			if amount := t.spent.Amounts[grant.Route]; amount > 0 {
				report.Spent = append(report.Spent, grant.Route+" "+t.forms[grant.Route].FormatAmount(amount))
			}
		}
		if report.Acts > 0 {
			reports = append(reports, report)
		}
	}
	return reports
}
