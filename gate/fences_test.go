package gate_test

import (
	"testing"

	"github.com/pulse-qr/pulse-qr/internal/sim/gatetest"
	"github.com/pulse-qr/pulse-qr/pulse"
)

// An act writes twice: once to consume, and once in its final check.
var moments = map[string]func(s *scene, event func()) error{
	"consume acknowledged late": func(s *scene, event func()) error {
		s.Store.AtWrite(faults{1: {Late: event}})
		return s.act.Execute()
	},
	"during preparation": func(s *scene, event func()) error { return s.act.Execute(event) },
	"final check acknowledged late": func(s *scene, event func()) error {
		s.Store.AtWrite(faults{2: {Late: event}})
		return s.act.Execute()
	},
}

func TestEventsBetweenConsumeAndDispatch(t *testing.T) {
	unwritten := func(event func(*scene) error) func(*scene) {
		return func(s *scene) { s.Store.WhileFull(func() { s.want(gatetest.Broken, event(s)) }) }
	}
	for _, c := range []struct {
		name  string
		event func(*scene)
		want  pulse.State
	}{
		{"revoke", func(s *scene) { check(s.ticket.Revoke()) }, pulse.Revoked},
		{"revoke that cannot be written", unwritten(func(s *scene) error { return s.ticket.Revoke() }), pulse.Revoked},
		{"revoke in another ticket's refused bundle", func(s *scene) {
			s.want(pulse.Silent, must(s.Enrol().Permit(gatetest.Action(1), s.ticket.Revocation())).Execute())
		}, pulse.Revoked},
		{"revoke in a forged bundle", func(s *scene) {
			act := s.Enrol().Approve()
			act.Revokes = []pulse.Revoke{{}, s.ticket.Revocation()}
			s.want(pulse.Forged, act.Execute())
		}, pulse.Revoked},
		{"newer passing pulse", func(s *scene) { check(s.ticket.Beat()) }, pulse.Silent},
		{"newer failing pulse", func(s *scene) { check(s.ticket.Beat(gatetest.Failing)) }, pulse.Silent},
		{
			"newer pulse that cannot be written",
			unwritten(func(s *scene) error { return s.ticket.Beat(gatetest.Failing) }),
			pulse.Silent,
		},
		{"stop", func(s *scene) { check(s.Gate.Stop()) }, pulse.Silent},
		{"stop that cannot be written", unwritten(func(s *scene) error { return s.Gate.Stop() }), pulse.Silent},
		{"reconnect", func(s *scene) { check(s.Connect()) }, pulse.Silent},
		{"window closes", func(s *scene) { s.Advance(5000) }, pulse.Silent},
		{"ticket expires", func(s *scene) { s.Advance(gatetest.TicketLife) }, pulse.Expired},
		{"clock goes back", func(s *scene) { s.Advance(-1) }, gatetest.Rollback},

		{"radio lost", func(s *scene) { check(s.Gate.Disconnect()) }, allowed},
		{"4,999 ms pass", func(s *scene) { s.Advance(4999) }, allowed},
		{
			"the same pulse again",
			func(s *scene) { s.want(pulse.Silent, s.ticket.Accept(*s.ticket.Lease().Pulse)) },
			allowed,
		},
		{
			"another ticket's failing pulse",
			func(s *scene) { check(s.Enrol(gatetest.WithHeartbeat).Beat(gatetest.Failing)) },
			allowed,
		},
		{"another ticket's revoke", func(s *scene) { check(s.Enrol().Revoke()) }, allowed},
	} {
		for moment, execute := range moments {
			t.Run(c.name+"/"+moment, func(t *testing.T) {
				s := newScene(t, gatetest.WithHeartbeat)
				happened := false
				s.want(c.want, execute(s, func() { c.event(s); happened = true }))
				if !happened {
					t.Fatal("the event never happened")
				}
				s.wantTotals(effectsOf(c.want), 1)
			})
		}
	}
}

func TestAFenceRisesBeforeItsWrite(t *testing.T) {
	for want, deliver := range map[pulse.State]func(*scene) error{
		pulse.Silent:  func(s *scene) error { return s.ticket.Beat(gatetest.Failing) },
		pulse.Revoked: func(s *scene) error { return s.ticket.Revoke() },
	} {
		s := newScene(t, gatetest.WithHeartbeat)
		s.Store.AtStep(faults{1: {Before: func() {
			s.wantState(want)
			s.want(want, s.act.Execute())
		}}})
		check(deliver(s))
		s.wantTotals(0, 0)
	}
}

func TestOnlyTheSamePulseMayRetryAFailedWrite(t *testing.T) {
	s := newScene(t, gatetest.WithHeartbeat)
	failing := s.ticket.Pulse(gatetest.Failing)
	s.Store.WhileFull(func() { s.want(gatetest.Broken, s.ticket.Accept(failing)) })
	s.wantState(pulse.Silent)
	s.want(pulse.Silent, s.ticket.Beat(func(p *pulse.Pulse) { p.Counter = failing.Counter }))
	s.want(allowed, s.ticket.Accept(failing))
	s.want(pulse.Silent, s.act.Execute())
}

func TestARevokeIsAcknowledgedOnlyOnceDurable(t *testing.T) {
	failures := map[string]gatetest.Fault{
		"write fails":                      {Fail: true},
		"write is readable but not synced": {Unsynced: true},
	}
	for name, fault := range failures {
		t.Run(name, func(t *testing.T) {
			s := newScene(t)
			s.Store.AtWrite(faults{1: fault, 2: {Fail: true}})
			s.want(gatetest.Broken, s.ticket.Revoke())
			s.wantState(pulse.Revoked)
			s.want(gatetest.Broken, s.ticket.Revoke())
			s.want(allowed, s.ticket.Revoke())
			s.wantNoWrite(func() { s.want(allowed, s.ticket.Revoke()) })
			s.restartAndConnect()
			s.want(pulse.Revoked, s.ticket.Beat())
		})
	}
}

func TestARevokeNeedsNoTicketSessionOrClock(t *testing.T) {
	s := newScene(t)
	unregistered := s.Sign()
	check(s.Gate.Stop())
	s.Advance(-1000)
	check(unregistered.Revoke())
	s.Advance(1000)
	s.restartAndConnect()
	s.want(pulse.Revoked, unregistered.Register())
	s.want(pulse.Revoked, unregistered.Beat())
}

func TestAWithdrawalDuringConsumeStopsTheAct(t *testing.T) {
	s := newScene(t)
	s.Store.AtWrite(faults{1: {Late: func() { s.Gate.Withdraw(s.act.Challenge) }}})
	s.want(pulse.Used, s.act.Execute())
	s.wantTotals(0, 1)
}
