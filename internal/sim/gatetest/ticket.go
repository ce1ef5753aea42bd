package gatetest

import (
	"github.com/pulse-qr/pulse-qr/gate"
	"github.com/pulse-qr/pulse-qr/pulse"
)

// Ticket is one ticket of a World, and signs what goes under it.
type Ticket struct {
	gate.Terms
	Hash pulse.Hash

	w          *World
	policyHash pulse.Hash
}

// WithHeartbeat is an edit for [World.Sign] and [World.Enrol].
func WithHeartbeat(terms *gate.Terms) {
	terms.Policy.Heartbeat = pulse.NewHeartbeatPolicy(pulse.SourceFixture, pulse.Hash{1})
}

// Failing is an edit for [Ticket.Pulse].
func Failing(p *pulse.Pulse) { p.Heartbeat.Passed = false }

func edited[T any](value T, edits []func(*T)) T {
	for _, edit := range edits {
		edit(&value)
	}
	return value
}

// Sign returns a PULSE ONLY ticket, changed by the edits and then signed, but not registered.
func (w *World) Sign(edits ...func(*gate.Terms)) Ticket {
	off := pulse.NewHeartbeatPolicy(pulse.SourceNone, pulse.Hash{})
	terms := edited(gate.Terms{Ticket: w.Draft(), Policy: pulse.Policy{Heartbeat: off}}, edits)
	terms.Ticket = Must(pulse.Sign(OwnerKey, terms.Ticket))
	terms.Policy.Binding = terms.Ticket.Binding()
	terms.Policy = Must(pulse.Sign(OwnerKey, terms.Policy))
	return w.Adopt(terms)
}

// Adopt returns the Ticket for terms that were signed elsewhere.
func (w *World) Adopt(terms gate.Terms) Ticket {
	return Ticket{terms, terms.Policy.TicketHash, w, pulse.HashOf(terms.Policy)}
}

// Enrol signs a ticket and registers it.
func (w *World) Enrol(edits ...func(*gate.Terms)) Ticket {
	ticket := w.Sign(edits...)
	Check(ticket.Register())
	return ticket
}

// Register gives the ticket to the gate.
func (t Ticket) Register() error { return t.w.Gate.Register(t.Ticket, t.Policy) }

// Lease is the gate's snapshot.
func (t Ticket) Lease() gate.Lease { return Must(t.w.Gate.Lease(t.Hash)) }

// State is the lease's state now.
func (t Ticket) State() pulse.State { return t.Lease().State(t.w.Now()) }

// Pulse returns the next good pulse, changed by the edits and then signed.
func (t Ticket) Pulse(edits ...func(*pulse.Pulse)) pulse.Pulse {
	now := t.w.Now()
	p := pulse.Pulse{
		Binding:    t.Policy.Binding,
		PolicyHash: t.policyHash,
		Session:    t.w.Session,
		Counter:    t.w.counter.Add(1),
		IssuedAt:   now,
	}
	if t.Policy.Heartbeat.Required() {
		p.Heartbeat = &pulse.Observation{Passed: true, ObservedAt: now, Commitment: pulse.Hash{2}}
	}
	p = edited(p, edits)
	p.ExpiresAt = p.IssuedAt + pulse.Window
	return Must(pulse.Sign(OwnerKey, p))
}

// Accept gives the gate a pulse.
func (t Ticket) Accept(p pulse.Pulse) error { return t.w.Gate.Accept(t.Hash, p) }

// Beat signs a pulse and gives it to the gate.
func (t Ticket) Beat(edits ...func(*pulse.Pulse)) error { return t.Accept(t.Pulse(edits...)) }

// Revocation is the owner's revoke of the ticket.
func (t Ticket) Revocation() pulse.Revoke {
	return Must(pulse.Sign(OwnerKey, pulse.Revoke{Binding: t.Policy.Binding}))
}

// Revoke gives the ticket's Revocation to the gate.
func (t Ticket) Revoke() error { return t.w.Gate.Revoke(t.Revocation()) }

// Act is a challenge with all that it needs but a pulse.
type Act struct {
	gate.Bundle
	Ticket  Ticket
	Payload []byte
}

// Permit opens a challenge, and signs its request and a permit that carries the revokes.
func (t Ticket) Permit(action gate.Action, revokes ...pulse.Revoke) (Act, error) {
	challenge, err := t.w.Gate.Challenge(t.Hash, action)
	if err != nil {
		return Act{}, err
	}
	request := Must(pulse.SignRequest(DelegateKey, challenge))
	permit := Must(pulse.Sign(OwnerKey, pulse.Permit{
		Binding: t.Policy.Binding, ChallengeHash: request.ChallengeHash,
		RevokesHash: pulse.HashOf(revokes), ExpiresAt: t.w.Now() + PermitLife,
	}))
	bundle := gate.Bundle{Challenge: challenge, Request: request, Permit: permit, Revokes: revokes}
	return Act{bundle, t, action.Payload}, nil
}

// Approve returns an act at the usual Price, with its pulse already accepted.
func (t Ticket) Approve() Act {
	act := Must(t.Permit(Action(Price)))
	Check(t.Beat())
	return act
}

// Execute runs the act, with any steps of preparation between consume and dispatch.
func (a Act) Execute(preparation ...func()) error {
	w := a.Ticket.w
	return a.ExecuteWith(func(capability *gate.Capability) error {
		for _, step := range preparation {
			w.Store.Aside(step)
		}
		return capability.Dispatch(w.Effect)
	})
}

// ExecuteWith runs the act with the test's own callback.
func (a Act) ExecuteWith(prepare func(*gate.Capability) error) error {
	return a.Ticket.w.Gate.Execute(a.Ticket.Hash, a.Bundle, a.Payload, prepare)
}

// Effect counts one dispatch.
func (w *World) Effect() error {
	w.Effects.Add(1)
	return nil
}
