package pulse

import (
	"errors"
	"fmt"
	"maps"
	"slices"
)

// Ticket lets one delegate ask one executor for acts, within caps. It approves none.
type Ticket struct {
	Envelope
	Issuer    Hash   `json:"issuer"`
	Audience  Hash   `json:"audience"`
	Delegate  Hash   `json:"delegate"`
	Scope     Scope  `json:"scope"`
	MaxUses   int64  `json:"maxUses"`
	IssuedAt  Millis `json:"issuedAt"`
	ExpiresAt Millis `json:"expiresAt"`
	Nonce     Nonce  `json:"nonce"`
	// Amends is the ticket that this one ends, and whose spending it takes over.
	Amends Hash `json:"amends,omitzero"`
}

// Scope lists the routes of a ticket, each once.
type Scope []Grant

// Grant opens one exact route. MaxAmount is its total budget in minor units; 0
// allows only acts without an amount.
type Grant struct {
	Route     string `json:"route"`
	RouteHash Hash   `json:"routeHash"`
	MaxAmount int64  `json:"maxAmount"`
}

// Find returns the grant for a route.
func (s Scope) Find(route string) (Grant, bool) {
	if i := slices.IndexFunc(s, func(g Grant) bool { return g.Route == route }); i >= 0 {
		return s[i], true
	}
	return Grant{}, false
}

func (s Scope) check() error {
	seen := map[string]bool{}
	for _, grant := range s {
		if seen[grant.Route] {
			return fmt.Errorf("route %q is in the scope twice", grant.Route)
		}
		seen[grant.Route] = true
	}
	return nil
}

// Binding is what the objects signed under t must carry.
func (t Ticket) Binding() Binding {
	return Binding{Issuer: t.Issuer, Executor: t.Audience, TicketHash: HashOf(t)}
}

func (Ticket) schema() string { return "PULSE-QR-1/ticket" }
func (t Ticket) check() error { return t.Scope.check() }

// Spending is how much of a ticket is gone. Owner and executor each keep their
// own, and neither refunds.
type Spending struct {
	Uses    int64            `json:"uses"`
	Amounts map[string]int64 `json:"amounts"`
}

// IsZero reports whether nothing is spent.
func (s Spending) IsZero() bool { return s.Uses == 0 && len(s.Amounts) == 0 }

// Clone returns a copy that shares nothing with s.
func (s Spending) Clone() Spending { return Spending{s.Uses, maps.Clone(s.Amounts)} }

// Left is what remains of a route's budget.
func (s Spending) Left(grant Grant) int64 { return grant.MaxAmount - s.Amounts[grant.Route] }

// Exhausted reports whether t's uses, or the budgets of all its routes, are gone.
func (s Spending) Exhausted(t Ticket) bool {
	open := func(g Grant) bool { return g.MaxAmount == 0 || s.Left(g) > 0 }
	return s.Uses >= t.MaxUses || len(t.Scope) > 0 && !slices.ContainsFunc(t.Scope, open)
}

// After returns the spending with one more act, or says which cap that would pass.
func (s Spending) After(t Ticket, route string, amount int64) (Spending, error) {
	grant, granted := t.Scope.Find(route)
	switch {
	case !granted:
		return s, fmt.Errorf("the ticket does not cover route %q", route)
	case s.Exhausted(t):
		return s, ErrExhausted
	case amount < 0 || amount > s.Left(grant):
		return s, errors.New("the amount is over what is left of the route's budget; ask for less, or renew the ticket")
	}
	amounts := map[string]int64{}
	maps.Copy(amounts, s.Amounts)
	amounts[route] += amount
	return Spending{Uses: s.Uses + 1, Amounts: amounts}, nil
}

// ErrExhausted means that a ticket has room for no act at all.
var ErrExhausted = errors.New("the ticket's uses or budget are spent; renew it")

// Proposal is an executor's suggestion for a ticket. The ticket that answers it
// repeats its nonce, so an old enrolment cannot be played again.
type Proposal struct {
	Envelope
	Executor     Hash   `json:"executor"`
	Delegate     Hash   `json:"delegate"`
	DelegateName string `json:"delegateName"`
	Scope        Scope  `json:"scope"`
	MaxUses      int64  `json:"maxUses"`
	Lifetime     Millis `json:"lifetime"`
	Nonce        Nonce  `json:"nonce"`
	// Amends is the ticket to amend. Spent is then what the executor has counted against it.
	Amends Hash     `json:"amends,omitzero"`
	Spent  Spending `json:"spent,omitzero"`
	// DocumentsHash is that of the list which says how routes have changed, if any have.
	DocumentsHash Hash `json:"documentsHash,omitzero"`
}

func (Proposal) schema() string { return "PULSE-QR-1/proposal" }
func (p Proposal) check() error { return p.Scope.check() }

// Revoke ends one ticket for good.
type Revoke struct {
	Envelope
	Binding
}

func (Revoke) schema() string { return "PULSE-QR-1/revoke" }
