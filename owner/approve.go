package owner

import (
	"cmp"
	"errors"

	"github.com/pulse-qr/pulse-qr/internal/storage/transaction"
	"github.com/pulse-qr/pulse-qr/pulse"
)

// PermitLife is how long after the tap an approval can still be used.
const PermitLife pulse.Millis = 30_000

// Permit approves a challenge that the caller has verified and the person has
// read. It returns the unacknowledged revokes, without which the permit is void.
//
// The first permit for a challenge reserves its budget, never to be refunded.
// Approving the same challenge again is free: it can be consumed only once.
func (o *Owner) Permit(
	challenge pulse.Challenge, clock Clock,
) (permit pulse.Permit, revokes []pulse.Revoke, err error) {
	hash := pulse.HashOf(challenge)
	err = o.signUnder(challenge.TicketHash, clock, func(tx *transaction.Tx, stored *record, now pulse.Millis) error {
		switch {
		case challenge.Executor != stored.Ticket.Audience:
			return errors.New("the challenge is not from this ticket's executor")
		case now >= challenge.ExpiresAt:
			return errors.New("the request has lapsed; it must be asked again")
		}
		reserved, err := tx.Get(permitKey(hash), new(pulse.Millis))
		if err == nil && !reserved {
			stored.Spent, err = stored.Spent.After(stored.Ticket, challenge.Route, challenge.Amount)
			tx.Put(permitKey(hash), now)
		}
		if err != nil {
			return err
		}
		revokes, err = o.Unacknowledged(challenge.Executor)
		if err != nil {
			return err
		}
		permit, err = pulse.Sign(o.config.Key, pulse.Permit{
			Binding: stored.Policy.Binding, ChallengeHash: hash, RevokesHash: pulse.HashOf(revokes),
			ExpiresAt: min(now+PermitLife, challenge.ExpiresAt),
		})
		return err
	})
	if err != nil {
		return pulse.Permit{}, nil, err
	}
	return permit, revokes, nil
}

// Reserved reports whether a challenge's budget was already taken by [Owner.Permit].
func (o *Owner) Reserved(challenge pulse.Challenge) (bool, error) {
	return transaction.Get(o.config.Store, permitKey(pulse.HashOf(challenge)), new(pulse.Millis))
}

// Deny refuses a challenge. It needs no usable ticket, and costs nothing.
func (o *Owner) Deny(challenge pulse.Challenge) (pulse.Denial, error) {
	return o.DenyBecause(challenge, "")
}

// DenyBecause is Deny with a few words for the delegate, of at most [pulse.MaxReason] bytes.
func (o *Owner) DenyBecause(challenge pulse.Challenge, reason string) (pulse.Denial, error) {
	if len(reason) > pulse.MaxReason {
		return pulse.Denial{}, errors.New("the reason is too long; use a few words")
	}
	return pulse.Sign(o.config.Key, pulse.Denial{
		Binding: pulse.Binding{
			Issuer:     o.config.Key.ID(),
			Executor:   challenge.Executor,
			TicketHash: challenge.TicketHash,
		},
		ChallengeHash: pulse.HashOf(challenge), Reason: pulse.Words(reason),
	})
}

// Pulse signs the next pulse, once its counter is durable. If the ticket needs a
// heartbeat that is missing or does not pass, the pulse says so: send it all the
// same, since it cancels the pulses before it.
func (o *Owner) Pulse(ticket pulse.Hash, session pulse.Nonce, clock Clock) (signed pulse.Pulse, err error) {
	err = o.signUnder(ticket, clock, func(tx *transaction.Tx, stored *record, now pulse.Millis) error {
		var counted head
		if found, err := tx.Get(headKey, &counted); err != nil || !found {
			return cmp.Or(err, ErrNoState)
		}
		if counted.Counter >= pulse.MaxInteger {
			return errors.New("the pulse counter is exhausted; set up anew and pair again")
		}
		counted.Counter++
		tx.Put(headKey, counted)

		p := pulse.Pulse{
			Binding: stored.Policy.Binding, PolicyHash: pulse.HashOf(stored.Policy),
			Session: session, Counter: counted.Counter, IssuedAt: now, ExpiresAt: now + pulse.Window,
		}
		if stored.Policy.Heartbeat.Required() {
			p.Heartbeat, err = o.observe(stored.Holding, p)
			if err != nil {
				return err
			}
		}
		signed, err = pulse.Sign(o.config.Key, p)
		return err
	})
	if err != nil {
		return pulse.Pulse{}, err
	}
	return signed, nil
}
