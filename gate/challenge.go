package gate

import (
	"cmp"
	"encoding/hex"
	"time"

	"github.com/pulse-qr/pulse-qr/pulse"
)

const (
	// DefaultChallengeLife is how long the owner has to answer.
	DefaultChallengeLife = 120 * time.Second
	// MaxOpenChallenges bounds the challenges that wait at one time.
	MaxOpenChallenges = 256
)

// Action is one exact act. The caller is trusted to work out RouteHash and
// Amount from its own route and this payload, never from the delegate's labels.
type Action struct {
	Route     string
	RouteHash pulse.Hash
	Payload   []byte
	Amount    int64
	// Reference names the act in the journal; see [Journalled]. At most one act
	// is ever consumed under a reference. It defaults to the challenge's nonce in hex.
	Reference string
	// Life defaults to DefaultChallengeLife.
	Life time.Duration
	// MayRepeat goes into the signed challenge, where nobody can strip it.
	MayRepeat bool
	// DocumentsHash goes there too, so that the owner's permit covers the act's documents.
	DocumentsHash pulse.Hash
}

// Challenge opens an act for the delegate and the owner to sign. It reserves
// nothing, and lives in memory until its deadline or the end of the session.
func (g *Gate) Challenge(ticket pulse.Hash, action Action) (pulse.Challenge, error) {
	nonce, err := pulse.NewNonce(g.random)
	if err != nil {
		return pulse.Challenge{}, err
	}
	challenge := pulse.Challenge{
		Executor: g.executor, TicketHash: ticket, Nonce: nonce,
		Route: action.Route, PayloadHash: pulse.Sum(action.Payload), Amount: action.Amount, MayRepeat: action.MayRepeat,
		DocumentsHash: action.DocumentsHash,
	}
	reference := cmp.Or(action.Reference, hex.EncodeToString(nonce[:]))
	life := pulse.Millis(cmp.Or(action.Life, DefaultChallengeLife).Milliseconds())
	err = g.updateLease(ticket, func(c *change, lease Lease) error {
		if lease.Session == (pulse.Nonce{}) {
			return errNoSession
		}
		challenge.Session = lease.Session
		challenge.ExpiresAt = min(c.now+life, lease.Terms.Ticket.ExpiresAt)
		return cmp.Or(lease.Covers(action), c.checkUnjournalled(reference))
	})
	if err == nil {
		challenge, err = pulse.Sign(g.key, challenge)
	}
	if err == nil {
		err = g.fences.openChallenge(challenge, reference)
	}
	if err != nil {
		return pulse.Challenge{}, err
	}
	return challenge, nil
}

// Covers says whether the ticket has this exact route, and room for the act under its caps.
func (l Lease) Covers(action Action) error {
	if grant, ok := l.Terms.Ticket.Scope.Find(action.Route); !ok || grant.RouteHash != action.RouteHash {
		return ErrOutOfScope
	}
	_, err := l.spend(action.Route, action.Amount)
	return err
}

func (l Lease) spend(route string, amount int64) (pulse.Spending, error) {
	spent, err := l.Spent.After(l.Terms.Ticket, route, amount)
	if err != nil {
		return spent, &Refusal{pulse.Used, err.Error()}
	}
	return spent, nil
}

// Withdraw closes a challenge that has not been consumed. No permit can serve it afterwards.
func (g *Gate) Withdraw(challenge pulse.Challenge) {
	g.fences.closeChallenge(pulse.HashOf(challenge))
}

// Deny withdraws a challenge, given the owner's signed denial of it.
func (g *Gate) Deny(challenge pulse.Challenge, denial pulse.Denial) error {
	if err := g.authentic("denial", pulse.Verify(g.issuer, denial), denial.Binding, challenge.TicketHash); err != nil {
		return err
	}
	if denial.ChallengeHash != pulse.HashOf(challenge) {
		return forged("denial", "it answers another challenge")
	}
	if !g.fences.closeChallenge(denial.ChallengeHash) {
		return errChallengeUsed
	}
	return nil
}
