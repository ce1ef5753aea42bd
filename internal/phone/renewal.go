package phone

import (
	"errors"

	"github.com/pulse-qr/pulse-qr/pulse"
)

var errNeedsFreshChallenge = errors.New("point the phone at the workstation again before you approve; " +
	"your place is kept")

// renewable reports whether the workstation has said that a fresh challenge will follow this one.
func (a *act) renewable() bool { return a.endsAt > a.challenge.ExpiresAt }

// awaitsFreshChallenge reports whether the act's challenge has lapsed, and its request may still be waiting.
func (p *Phone) awaitsFreshChallenge(a *act) bool {
	hear := a.station.hear
	if hear == nil || a.stage == Ended || !a.renewable() {
		return false
	}
	now := max(p.clock(a.station)(), hear.IssuedAt)
	return a.mayWait() && now >= a.challenge.ExpiresAt && now < a.endsAt
}

// sameRequest reports whether an act that was just listed is this one, perhaps under a fresh challenge.
func (a *act) sameRequest(listed *act) bool {
	return a.place == listed.place && sameAct(a.challenge, listed.challenge)
}

// takeFreshChallenge moves an act to the challenge under which it is listed now. What the owner
// has read, acknowledged and chosen stays, and so does a denial. An approval does not.
func (p *Phone) takeFreshChallenge(a, fresh *act) error {
	a.endsAt, a.index = fresh.endsAt, fresh.index
	if a.hash == fresh.hash {
		return nil
	}
	a.challenge, a.hash = fresh.challenge, fresh.hash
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
