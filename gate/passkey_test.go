package gate_test

import (
	"errors"
	"testing"

	"github.com/pulse-qr/pulse-qr/gate"
	"github.com/pulse-qr/pulse-qr/internal/phone/passkey"
	"github.com/pulse-qr/pulse-qr/internal/sim/gatetest"
	"github.com/pulse-qr/pulse-qr/internal/sim/softkey"
	"github.com/pulse-qr/pulse-qr/pulse"
)

func TestAPinnedPasskeyHasNoFallback(t *testing.T) {
	browser := &softkey.Browser{}
	key := gatetest.Must(passkey.Wrap(t.Context(), browser, nil))
	assert := func(challenge pulse.Hash) *pulse.Assertion {
		return new(gatetest.Must(key.Assert(t.Context(), browser, []pulse.Hash{challenge})))
	}
	s := newScene(t)
	s.act.Assertion = assert(s.act.Permit.ChallengeHash)
	s.want(pulse.Forged, s.act.Execute()) // none is pinned yet

	s.Config.Passkey = key.Credential
	s.Gate = gatetest.Must(gate.Reset(s.Config))
	check(s.Connect())
	s.Advance(1)
	s.ticket = s.Enrol(func(terms *gate.Terms) { terms.Ticket.IssuedAt = s.Now() })
	act := s.ticket.Approve()
	for _, assertion := range []*pulse.Assertion{nil, {}, s.act.Assertion} {
		act.Assertion = assertion
		s.want(pulse.Forged, act.Execute())
	}
	s.wantTotals(0, 0)
	act.Assertion = assert(act.Permit.ChallengeHash)
	s.want(allowed, act.Execute())
	s.wantTotals(1, 1)

	s.Config.Passkey = pulse.Credential{}
	if _, err := gate.Open(s.Config); !errors.Is(err, gate.ErrOtherOwner) {
		t.Errorf("opened without its passkey: %v", err)
	}
}
