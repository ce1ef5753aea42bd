package gate_test

import (
	"testing"

	"github.com/pulse-qr/pulse-qr/gate"
	"github.com/pulse-qr/pulse-qr/internal/sim/gatetest"
	"github.com/pulse-qr/pulse-qr/pulse"
)

func TestOfflineTable(t *testing.T) {
	for _, c := range []struct {
		name      string
		radioLost bool
		age       pulse.Millis
		want      pulse.State
	}{
		{"local link available", false, 0, allowed},
		{"radio lost, pulse 2 seconds old", true, 2000, allowed},
		{"radio lost, pulse 4,999 ms old", true, 4999, allowed},
		{"radio lost, pulse exactly 5 seconds old", true, 5000, pulse.Silent},
		{"radio lost, pulse 40 seconds old", true, 40_000, pulse.Silent},
		{"link up, pulse exactly 5 seconds old", false, 5000, pulse.Silent},
	} {
		t.Run(c.name, func(t *testing.T) {
			s := newScene(t)
			if c.radioLost {
				check(s.Gate.Disconnect())
			}
			s.Advance(c.age)
			s.want(c.want, s.act.Execute())
			s.wantTotals(effectsOf(c.want), effectsOf(c.want))
		})
	}
}

func TestRadioLossKeepsOneUseAndCounter(t *testing.T) {
	s := newScene(t)
	second, late := must(s.ticket.Permit(gatetest.Action(gatetest.Price))), s.ticket.Pulse()
	check(s.Gate.Disconnect())
	s.want(allowed, s.act.Execute())
	s.want(pulse.Used, second.Execute())
	s.wantNoWrite(func() { s.want(pulse.Silent, s.ticket.Accept(late)) })
	check(s.Connect())
	s.want(pulse.Silent, s.ticket.Beat(func(p *pulse.Pulse) { p.Counter = 1 }))
	s.wantTotals(1, 1)
}

func TestAPulseInFlightLosesToDisconnect(t *testing.T) {
	s := newScene(t)
	s.Store.AtWrite(faults{1: {Before: func() { check(s.Gate.Disconnect()) }}})
	s.want(pulse.Silent, s.ticket.Beat())
}

func TestANewSessionVoidsLeasesAndChallenges(t *testing.T) {
	for name, renew := range map[string]func(*scene){
		"reconnect":              func(s *scene) { check(s.Connect()) },
		"disconnect and connect": func(s *scene) { check(s.Gate.Disconnect()); check(s.Connect()) },
		"stop and connect":       func(s *scene) { check(s.Gate.Stop()); check(s.Connect()) },
		"restart":                (*scene).restartAndConnect,
	} {
		t.Run(name, func(t *testing.T) {
			s := newScene(t)
			old := s.ticket.Pulse()
			renew(s)
			s.wantState(pulse.Silent)
			s.want(pulse.Silent, s.ticket.Accept(old))
			s.want(allowed, s.ticket.Beat())
			s.want(pulse.Silent, s.act.Execute())
			s.want(allowed, s.ticket.Approve().Execute())
			s.wantTotals(1, 1)
		})
	}
}

func TestAStoppedGateDoesNothing(t *testing.T) {
	for name, stop := range map[string]func(*scene){
		"stop": func(s *scene) { check(s.Gate.Stop()) },
		"stop with a full disk": func(s *scene) {
			s.Store.WhileFull(func() { s.want(gatetest.Broken, s.Gate.Stop()) })
		},
		"stop with a slow clock": func(s *scene) { s.Advance(-1); check(s.Gate.Stop()); s.Advance(1) },
		"restart":                (*scene).Restart,
		"stop that overtakes connect": func(s *scene) {
			s.Store.AtWrite(faults{1: {Late: func() { check(s.Gate.Stop()) }}})
			s.want(pulse.Silent, s.Connect())
		},
	} {
		t.Run(name, func(t *testing.T) {
			s := newScene(t)
			stop(s)
			s.wantState(pulse.Silent)
			s.want(pulse.Silent, s.ticket.Beat())
			s.want(pulse.Silent, s.ticket.Beat(func(p *pulse.Pulse) { p.Session = pulse.Nonce{} }))
			s.want(pulse.Silent, s.act.Execute())
			_, err := s.ticket.Permit(gatetest.Action(1))
			s.want(pulse.Silent, err)
			s.wantTotals(0, 0)
		})
	}
}

func TestNothingRevivesAnExpiredPermit(t *testing.T) {
	s := newScene(t)
	s.Advance(gatetest.PermitLife)
	check(s.ticket.Beat())
	s.wantState(pulse.Live)
	s.want(pulse.Silent, s.act.Execute())
	if act := must(gate.Journalled(s.Store, "any")); act != nil {
		t.Fatalf("journalled: %+v", act)
	}
	check(s.Connect())
	check(s.ticket.Beat())
	s.want(pulse.Silent, s.act.Execute())
	s.wantTotals(0, 0)
	s.want(allowed, s.ticket.Approve().Execute())
}
