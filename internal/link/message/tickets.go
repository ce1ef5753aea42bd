package message

import (
	"errors"
	"maps"
	"slices"

	"github.com/pulse-qr/pulse-qr/internal/act/document"
	"github.com/pulse-qr/pulse-qr/internal/act/payload"
	"github.com/pulse-qr/pulse-qr/internal/link/codec"
	"github.com/pulse-qr/pulse-qr/pulse"
	"github.com/pulse-qr/pulse-qr/qrwire"
)

// Proposal suggests a ticket, and teaches the phone each route's form.
type Proposal struct {
	// Changes says how routes differ from what was last granted. Texts are its documents, one after another.
	Changes document.List
	Texts   []byte

	proposal pulse.Proposal
	routes   []proposedRoute
}

type proposedRoute struct {
	form      []byte
	maxAmount int64
}

// NewProposal packs a signed proposal, with the form of each route in its scope.
func NewProposal(proposal pulse.Proposal, forms []payload.Form) *Proposal {
	m := &Proposal{proposal: proposal}
	for i, form := range forms {
		m.routes = append(m.routes, proposedRoute{form.Encode(), proposal.Scope[i].MaxAmount})
	}
	return m
}

// Rebuild returns the proposal, still to be verified. Its route hashes are
// worked out from the forms, so the signature covers those too.
func (m *Proposal) Rebuild(executor pulse.Hash) (pulse.Proposal, []payload.Form, error) {
	proposal := m.proposal
	proposal.Executor, proposal.Scope, proposal.DocumentsHash = executor, nil, m.Changes.Hash()
	var forms []payload.Form
	for _, route := range m.routes {
		form, err := payload.ParseForm(route.form)
		if err != nil {
			return pulse.Proposal{}, nil, err
		}
		forms = append(forms, form)
		proposal.Scope = append(proposal.Scope, pulse.Grant{
			Route:     form.Route,
			RouteHash: form.Hash(),
			MaxAmount: route.maxAmount,
		})
	}
	return pulse.WithSignature(proposal, proposal.Signature), forms, nil
}

func (*Proposal) kind() byte { return kindProposal }

func (m *Proposal) walk(c *layout) {
	p := &m.proposal
	c.Fixed(p.Delegate[:], p.Nonce[:], p.Signature[:])
	codec.Text(c.Codec, &p.DelegateName, MaxNameBytes)
	integers(c, &p.MaxUses)
	integers(c, &p.Lifetime)
	codec.List(c.Codec, &m.routes, MaxRoutes, func(route *proposedRoute) {
		codec.Text(c.Codec, &route.form, qrwire.MaxMessage)
		c.amount(&route.maxAmount)
	})
	const flagAmends, flagChanges = 1, 2
	if c.flag(flagAmends, p.Amends != pulse.Hash{}) {
		c.Fixed(p.Amends[:])
		walkSpending(c, &p.Spent)
	}
	if c.flag(flagChanges, !m.Changes.IsZero()) {
		list := m.Changes.Encode()
		codec.Text(c.Codec, &list, document.MaxListBytes)
		codec.Text(c.Codec, &m.Texts, qrwire.MaxMessage)
		if c.Reading() {
			var err error
			m.Changes, err = document.ParseList(list)
			c.Require(err == nil)
		}
	}
}

func walkSpending(c *layout, spent *pulse.Spending) {
	const mostRoutes = 1 << 10 // routes that amendments dropped still count
	c.amount(&spent.Uses)
	routes := slices.Sorted(maps.Keys(spent.Amounts))
	codec.List(c.Codec, &routes, mostRoutes, func(route *string) {
		amount := spent.Amounts[*route]
		codec.Text(c.Codec, route, MaxNameBytes)
		c.amount(&amount)
		if c.Reading() {
			if spent.Amounts == nil {
				spent.Amounts = map[string]int64{}
			}
			spent.Amounts[*route] = amount
		}
	})
}

// Enrolment answers a proposal with a ticket and its policy.
type Enrolment struct {
	ProposalNonce Hint
	Revokes       Revokes
	ticket        pulse.Ticket
	policy        pulse.Policy
	grants        []chosenRoute
}

type chosenRoute struct {
	index     int // in the proposal's scope
	maxAmount int64
}

// NewEnrolment packs a ticket whose routes all come from the proposal.
func NewEnrolment(
	proposal pulse.Proposal, ticket pulse.Ticket, policy pulse.Policy, revokes []pulse.Revoke,
) *Enrolment {
	m := &Enrolment{ProposalNonce: HintOf(proposal.Nonce), Revokes: NewRevokes(revokes), ticket: ticket, policy: policy}
	for _, grant := range ticket.Scope {
		index := slices.IndexFunc(proposal.Scope, func(proposed pulse.Grant) bool {
			return proposed.Route == grant.Route
		})
		m.grants = append(m.grants, chosenRoute{index, grant.MaxAmount})
	}
	return m
}

// Rebuild returns the ticket and policy, still to be verified.
func (m *Enrolment) Rebuild(issuer pulse.Hash, proposal pulse.Proposal) (pulse.Ticket, pulse.Policy, error) {
	ticket, policy := m.ticket, m.policy
	ticket.Issuer, ticket.Audience, ticket.Delegate = issuer, proposal.Executor, proposal.Delegate
	ticket.Nonce, ticket.Amends, ticket.Scope = proposal.Nonce, proposal.Amends, nil
	for _, chosen := range m.grants {
		if chosen.index >= len(proposal.Scope) {
			return ticket, policy, errors.New("the ticket names a route that was not proposed; scan the proposal again")
		}
		grant := proposal.Scope[chosen.index]
		grant.MaxAmount = chosen.maxAmount
		ticket.Scope = append(ticket.Scope, grant)
	}
	ticket = pulse.WithSignature(ticket, ticket.Signature)
	policy.Binding = ticket.Binding()
	return ticket, pulse.WithSignature(policy, policy.Signature), nil
}

func (*Enrolment) kind() byte { return kindEnrolment }

func (m *Enrolment) walk(c *layout) {
	const flagHeartbeat, flagFixture = 2, 4
	c.Fixed(m.ProposalNonce[:], m.ticket.Signature[:], m.policy.Signature[:])
	c.amount(&m.ticket.MaxUses)
	integers(c, &m.ticket.IssuedAt, &m.ticket.ExpiresAt)
	codec.List(c.Codec, &m.grants, MaxRoutes, func(chosen *chosenRoute) {
		codec.Number(c.Codec, &chosen.index, MaxRoutes)
		c.amount(&chosen.maxAmount)
	})
	heartbeat, source := &m.policy.Heartbeat, pulse.SourceNone
	if c.flag(flagHeartbeat, heartbeat.Required()) {
		c.Fixed(heartbeat.Commitment[:])
		source = pulse.SourceBluetooth
		if c.flag(flagFixture, heartbeat.Source == pulse.SourceFixture) {
			source = pulse.SourceFixture
		}
	}
	*heartbeat = pulse.NewHeartbeatPolicy(source, heartbeat.Commitment)
	m.Revokes.walk(c)
}

// Revocation delivers revokes by themselves.
type Revocation struct {
	Executor Hint
	Revokes  Revokes
}

func (*Revocation) kind() byte { return kindRevocation }

func (m *Revocation) walk(c *layout) {
	c.Fixed(m.Executor[:])
	m.Revokes.walk(c)
}
