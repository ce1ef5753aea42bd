package phone

import (
	"errors"

	"github.com/pulse-qr/pulse-qr/internal/link/message"
	"github.com/pulse-qr/pulse-qr/pulse"
)

var errNeedsFreshChallenge = errors.New("point the phone at the workstation again before you approve; " +
	"your place is kept")

// renewable reports whether the workstation has said that a fresh challenge will follow this one.
func (a *act) renewable() bool { return a.endsAt > a.challenge.ExpiresAt }

// awaitsFreshChallenge reports whether the act's challenge has lapsed, and its request may still be waiting.
func (p *Phone) awaitsFreshChallenge(a *act) bool {
	hear := a.station.hear
	if hear == nil || a.stage == Ended || !a.renewable() || a.station.RolledBack {
		return false
	}
	now := max(p.clock(a.station)(), hear.IssuedAt)
	stillAsked := hear.Open == a.tag() || hear.Open != (pulse.Tag{}) && hear.Ticket == a.ticket.Hash.Tag() &&
		hear.Session == a.challenge.Session && hear.IssuedAt >= a.challenge.ExpiresAt
	return stillAsked && now >= a.challenge.ExpiresAt && now < a.endsAt
}

// takeFreshChallenge moves the act on show to the challenge in view, if that is for the very same act.
// What the owner has read and acknowledged stays, and so does a denial. An approval does not.
func (p *Phone) takeFreshChallenge(a *act) error {
	m, ok := p.pending.(*message.Challenge)
	if !ok || !p.awaitsFreshChallenge(a) || a.station.hear.Open == a.tag() || !m.Belongs(*a.station.hear) ||
		a.ticket.holding.Revoked {
		return nil
	}
	fresh, err := p.checkChallenge(a.station, a.ticket, m)
	if err != nil {
		p.pending = nil
		return err
	}
	if !sameAct(a.challenge, fresh.challenge) {
		a.stage, p.screen = Ended, screen{}
		return nil
	}
	p.pending, p.screen = nil, screen{}
	a.challenge, a.hash, a.endsAt = fresh.challenge, fresh.hash, fresh.endsAt
	a.decision, a.earlier, a.reserved = fresh.decision, fresh.earlier, fresh.reserved
	a.stage, a.lapsed, a.approval = Reviewing, false, pulse.Approval{}
	if a.denied {
		return p.deny(a)
	}
	return nil
}

// sameAct reports whether two challenges differ in nothing that the owner reads.
func sameAct(old, fresh pulse.Challenge) bool {
	old.Envelope, old.Nonce, old.ExpiresAt = fresh.Envelope, fresh.Nonce, fresh.ExpiresAt
	return old == fresh
}
