package gate_test

import (
	"testing"

	"github.com/pulse-qr/pulse-qr/gate"
	"github.com/pulse-qr/pulse-qr/internal/sim/gatetest"
	"github.com/pulse-qr/pulse-qr/pulse"
)

func (s *scene) amendment(edits ...func(*gate.Terms)) gatetest.Ticket {
	amend := func(terms *gate.Terms) {
		terms.Ticket.Amends = s.ticket.Hash
		terms.Ticket.IssuedAt, terms.Ticket.ExpiresAt = s.ticket.Ticket.IssuedAt, s.ticket.Ticket.ExpiresAt
	}
	return s.Sign(append([]func(*gate.Terms){amend}, edits...)...)
}

func TestAnAmendmentTakesOverWhatWasSpentAfterItWasSigned(t *testing.T) {
	s := newScene(t)
	amended := s.amendment()
	s.want(allowed, s.act.Execute())
	waiting := s.ticket.Approve()
	s.want(allowed, amended.Register())
	s.want(pulse.Revoked, waiting.Execute())
	s.restartAndConnect()
	s.wantState(pulse.Revoked)
	s.want(pulse.Forged, s.amendment(func(terms *gate.Terms) { terms.Ticket.MaxUses++ }).Register())

	s.ticket = amended
	s.want(allowed, amended.Approve().Execute())
	s.want(allowed, amended.Register())
	s.wantTotals(2, 2)
}

func TestAnAmendmentOvertakesAnActOfTheOldTicket(t *testing.T) {
	s := newScene(t)
	amended := s.amendment()
	s.want(pulse.Revoked, s.act.Execute(func() { check(amended.Register()) }))
	s.ticket = amended
	s.wantTotals(0, 1)
}

func TestAnAmendmentChangesOnlyRoutesAndCaps(t *testing.T) {
	for name, edit := range map[string]func(*gate.Terms){
		"a later end":       func(terms *gate.Terms) { terms.Ticket.ExpiresAt++ },
		"another delegate":  func(terms *gate.Terms) { terms.Ticket.Delegate[0]++ },
		"an unknown ticket": func(terms *gate.Terms) { terms.Ticket.Amends[0]++ },
		"another heartbeat": gatetest.WithHeartbeat,
	} {
		t.Run(name, func(t *testing.T) {
			s := newScene(t)
			s.want(pulse.Forged, s.amendment(edit).Register())
			s.want(allowed, s.act.Execute())
		})
	}
}
