package gate

import (
	"cmp"
	"errors"
	"sync"

	"github.com/pulse-qr/pulse-qr/pulse"
)

// Bundle is the signed evidence for one act. Its pulse arrives through [Gate.Accept].
type Bundle struct {
	Challenge pulse.Challenge
	Request   pulse.Request
	Permit    pulse.Permit
	Revokes   []pulse.Revoke
	// Assertion is nil unless the gate has pinned a passkey.
	Assertion *pulse.Assertion
}

// Execute applies the bundle's revokes, consumes its challenge, the newest pulse
// and the budget in one durable write, and then calls prepare.
//
// prepare may do only what can be undone, and then call [Capability.Dispatch].
// Execute returns nil only if the effect ran and both it and prepare returned
// nil. If prepare was called, the act stays consumed whatever happens.
func (g *Gate) Execute(ticket pulse.Hash, bundle Bundle, payload []byte, prepare func(*Capability) error) error {
	lease, err := g.consume(ticket, bundle, payload)
	if err != nil {
		return g.markTime(ticket, err)
	}
	capability := &Capability{gate: g, lease: lease, deadline: bundle.deadline(), done: make(chan struct{})}
	defer capability.expire()
	err = prepare(capability)
	capability.expire()
	return cmp.Or(err, capability.outcome)
}

// markTime stores the time at which an authentic act was refused, so that setting the clock back
// cannot revive the act. The refusal stands even if that write fails.
func (g *Gate) markTime(ticket pulse.Hash, refusal error) error {
	if state := StateOf(refusal); state != "" && state != pulse.Forged {
		_ = g.updateLease(ticket, func(c *change, _ Lease) error {
			c.putHead()
			return nil
		})
	}
	return refusal
}

func (b Bundle) deadline() pulse.Millis { return min(b.Challenge.ExpiresAt, b.Permit.ExpiresAt) }

func (g *Gate) consume(ticket pulse.Hash, bundle Bundle, payload []byte) (consumed Lease, err error) {
	forgery := g.Revoke(bundle.Revokes...)
	if forgery != nil && StateOf(forgery) != pulse.Forged {
		return Lease{}, forgery
	}
	terms, err := g.termsOf(ticket)
	if err != nil {
		return Lease{}, err
	}
	forgery = cmp.Or(forgery, g.checkBundle(terms, bundle, payload))
	challenge := bundle.Challenge

	err = g.updateLease(ticket, func(c *change, lease Lease) (err error) {
		if forgery != nil {
			return forgery
		}
		if err := g.fences.pass(lease, bundle.deadline()); err != nil {
			return err
		}
		if challenge.Session != lease.Session {
			return errOtherSession
		}
		if err := lease.checkUnused(); err != nil {
			return err
		}
		// Writing the journal entry here marks the challenge as used in the same atomic write.
		reference, open := g.fences.reference(bundle.Permit.ChallengeHash)
		if !open {
			return errChallengeUsed
		}
		if err := c.checkUnjournalled(reference); err != nil {
			return err
		}
		lease.Spent, err = lease.spend(challenge.Route, challenge.Amount)
		if err != nil {
			return err
		}
		lease.PulseUsed = true
		c.putLease(ticket, lease)
		c.Put(actKey(reference), Act{challenge, bundle.Request, bundle.Permit, *lease.Pulse, c.now, bundle.Assertion})
		consumed = lease
		return nil
	})
	if err == nil && !g.fences.closeChallenge(bundle.Permit.ChallengeHash) {
		// A denial, withdrawal or stop came while the write was under way.
		return Lease{}, cmp.Or(g.fences.pass(consumed, bundle.deadline()), error(errChallengeUsed))
	}
	return consumed, err
}

func (g *Gate) checkBundle(terms Terms, b Bundle, payload []byte) error {
	ticket, challenge := terms.Policy.TicketHash, pulse.HashOf(b.Challenge)
	if err := pulse.Verify(g.key.Public(), b.Challenge); err != nil {
		return forged("challenge", err)
	}
	if err := pulse.Verify(b.Request.DelegateKey, b.Request); err != nil {
		return forged("request", err)
	}
	if err := g.authentic("approval", pulse.Verify(g.issuer, b.Permit), b.Permit.Binding, ticket); err != nil {
		return err
	}
	switch {
	case b.Challenge.TicketHash != ticket:
		return forged("challenge", "it is for another ticket")
	case b.Challenge.PayloadHash != pulse.Sum(payload):
		return forged("payload", "it is not the one in the challenge")
	case b.Request.DelegateKey.ID() != terms.Ticket.Delegate:
		return forged("request", "it is not from the ticket's delegate")
	case b.Request.ChallengeHash != challenge:
		return forged("request", "it answers another challenge")
	case b.Permit.ChallengeHash != challenge:
		return forged("approval", "it answers another challenge")
	case b.Permit.RevokesHash != pulse.HashOf(b.Revokes):
		return forged("approval", "the revokes sent with it were changed")
	}
	return CheckAssertion(g.passkey, challenge, b.Assertion)
}

// Capability is the right to one dispatch, during one call of prepare.
type Capability struct {
	gate     *Gate
	lease    Lease
	deadline pulse.Millis

	claim   sync.Once
	done    chan struct{}
	outcome error // set before done is closed
}

var errCapabilitySpent = errors.New("dispatch works once, and only until prepare returns")

// Dispatch checks everything again, in the store and then in memory, and calls
// effect if the act still stands. Nothing slow may come between the start of
// effect and its irreversible step.
func (c *Capability) Dispatch(effect func() error) error {
	if !c.take() {
		return errCapabilitySpent
	}
	defer close(c.done)
	if err := c.finalCheck(); err != nil {
		c.outcome = c.gate.markTime(c.lease.Terms.Policy.TicketHash, err)
		return c.outcome
	}
	c.outcome = errors.New("the effect panicked")
	c.outcome = effect()
	return c.outcome
}

func (c *Capability) finalCheck() error {
	g := c.gate
	err := g.updateLease(c.lease.Terms.Policy.TicketHash, func(change *change, stored Lease) error {
		if err := g.fences.pass(stored, c.deadline); err != nil {
			return err
		}
		if stored.highWater() != c.lease.highWater() || !stored.PulseUsed {
			return errSuperseded
		}
		change.putHead()
		return nil
	})
	if err != nil {
		return err
	}
	// The write may have been slow, so check the fences and the clock once more.
	return g.fences.pass(c.lease, c.deadline)
}

func (c *Capability) take() (first bool) {
	c.claim.Do(func() { first = true })
	return first
}

// expire ends the capability, or waits for the dispatch that is under way.
func (c *Capability) expire() {
	if c.take() {
		c.outcome = ErrNotDispatched
		close(c.done)
	}
	<-c.done
}
