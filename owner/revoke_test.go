package owner_test

import (
	"testing"

	"github.com/pulse-qr/pulse-qr/internal/sim/gatetest"
	"github.com/pulse-qr/pulse-qr/owner"
	"github.com/pulse-qr/pulse-qr/pulse"
)

func TestARevokeDuringSigningVoidsIt(t *testing.T) {
	for name, arrange := range map[string]func(s *scene, revoke func()){
		"during the sensor read": func(s *scene, revoke func()) {
			s.sensor.latest = func() (owner.Sample, bool) {
				revoke()
				return owner.Sample{BPM: 60, Contact: true}, true
			}
		},
		"before the write is acknowledged": func(s *scene, revoke func()) {
			s.sensor.reads(owner.Sample{BPM: 60, Contact: true})
			s.disk.AtWrite(faults{1: {Late: revoke}})
		},
	} {
		t.Run(name, func(t *testing.T) {
			s := newScene(t, &pulse.Band{Min: 50, Max: 70})
			arrange(s, func() { check(s.phone.Revoke(s.ticket.Hash)) })
			s.wantSigningToFail(s.ask(1), owner.ErrRevoked)
			s.restartPhone()
			s.wantSigningToFail(s.ask(1), owner.ErrRevoked)
		})
	}
}

func TestARevokeTravelsUntilItsExecutorAcknowledgesIt(t *testing.T) {
	for name, revoke := range map[string]func(s *scene, old pulse.Hash){
		"tapped": func(s *scene, old pulse.Hash) { check(s.phone.Revoke(old)); s.restartPhone() },
		"tapped with a full disk": func(s *scene, old pulse.Hash) {
			s.disk.WhileFull(func() { gatetest.Want(s, gatetest.Broken, s.phone.Revoke(old)) })
		},
		"replaced": func(s *scene, old pulse.Hash) {
			s.enrol(owner.Enrolment{Ticket: s.Draft(), Replaces: []pulse.Hash{old}})
		},
	} {
		t.Run(name, func(t *testing.T) {
			s := newScene(t, nil)
			old := s.enrol(owner.Enrolment{Ticket: s.Draft()})
			revoke(s, old.Hash)
			gatetest.Want(t, gatetest.Allowed, s.approveAndExecute(s.ask(1)))
			if old.State() != pulse.Revoked || !must(s.phone.Holding(old.Hash)).Revoked {
				t.Fatal("another ticket's approval did not deliver the revoke")
			}

			executor, stranger := gatetest.ExecutorKey, gatetest.StrangerKey
			for _, c := range []struct {
				signer, claimed pulse.Key
				tag             pulse.Hash
				waiting         int
			}{
				{stranger, executor, old.Hash, 1},
				{stranger, stranger, old.Hash, 1},
				{executor, executor, s.ticket.Hash, 1},
				{executor, executor, old.Hash, 0},
			} {
				unsigned := pulse.Hear{Executor: c.claimed.ID(), Revoked: []pulse.Tag{c.tag.Tag()}}
				hear := must(pulse.Sign(c.signer, unsigned))
				changed, _ := s.phone.Acknowledge(c.claimed.Public(), hear)
				waiting := len(must(s.phone.Unacknowledged(executor.ID())))
				if waiting != c.waiting || changed != (waiting == 0) {
					t.Fatalf("%d revokes wait, want %d", waiting, c.waiting)
				}
			}
		})
	}
}

func TestARevokeIsKeptWhicheverStepOfStorageFails(t *testing.T) {
	for step := 1; ; step++ {
		s := newScene(t, nil)
		s.disk.AtStep(faults{step: {Fail: true}})
		if s.phone.Revoke(s.ticket.Hash) == nil {
			return
		}
		executor := gatetest.ExecutorKey
		want := func(when string, acknowledged bool) {
			t.Helper()
			held, pending := must(s.phone.Holding(s.ticket.Hash)), must(s.phone.Unacknowledged(executor.ID()))
			if !held.Revoked || held.Acknowledged != acknowledged || (len(pending) == 0) != acknowledged {
				t.Fatalf("step %d, %s: acknowledged %v, with %d waiting", step, when, held.Acknowledged, len(pending))
			}
		}
		want("unsaved", false)
		hear := pulse.Hear{Executor: executor.ID(), Revoked: []pulse.Tag{s.ticket.Hash.Tag()}}
		must(s.phone.Acknowledge(executor.Public(), must(pulse.Sign(executor, hear))))
		want("heard", true)
		check(s.phone.Revoke(s.ticket.Hash))
		s.restartPhone()
		want("saved at last", true)
	}
}
