package owner_test

import (
	"errors"
	"fmt"
	"sync"
	"testing"

	"github.com/pulse-qr/pulse-qr/internal/sim/gatetest"
	"github.com/pulse-qr/pulse-qr/owner"
	"github.com/pulse-qr/pulse-qr/pulse"
)

func TestOneCounterRisesAcrossTicketsThreadsAndRestarts(t *testing.T) {
	s := newScene(t, nil)
	tickets := []pulse.Hash{s.ticket.Hash, s.enrol(owner.Enrolment{Ticket: s.Draft()}).Hash}
	const pulses = 32
	var seen sync.Map
	var running sync.WaitGroup
	for i := range pulses {
		running.Go(func() {
			p := must(s.phone.Pulse(tickets[i%2], s.Session, s.Now))
			if _, twice := seen.Swap(p.Counter, true); twice {
				t.Errorf("counter %d was signed twice", p.Counter)
			}
		})
	}
	running.Wait()
	s.restartPhone()
	if p := must(s.pulse()); p.Counter != pulses+1 {
		t.Errorf("counter %d after a restart", p.Counter)
	}
}

func TestAnExhaustedCounterRefuses(t *testing.T) {
	s := newScene(t, nil)
	head := fmt.Appendf(nil, `{"issuer":"%s","counter":%d}`, gatetest.OwnerKey.ID(), int64(pulse.MaxInteger-1))
	must(s.disk.CompareAndSwap("none", nil, map[string][]byte{"owner": head}))
	check(s.ticket.Accept(must(s.pulse())))
	if p, err := s.pulse(); err == nil {
		t.Fatalf("signed counter %d", p.Counter)
	}
}

func TestNothingIsSignedUnlessDurable(t *testing.T) {
	s := newScene(t, nil)
	s.disk.WhileFull(func() { s.wantSigningToFail(s.ask(1), gatetest.ErrDisk) })
	for step := 1; step <= 3; step++ {
		s.disk.AtStep(faults{step: {Fail: true}})
		if _, err := s.pulse(); !errors.Is(err, gatetest.ErrDisk) || errors.Is(err, owner.ErrNoState) {
			t.Errorf("a failed read at step %d: %v", step, err)
		}
	}
}

func TestBudgetIsReservedOncePerChallengeAndNeverRefunded(t *testing.T) {
	s := newScene(t, nil)
	large, over := s.ask(gatetest.Budget-1), s.ask(2)
	s.disk.AtWrite(faults{1: {Lose: true}})
	check(s.permit(&large))
	s.restartPhone()
	check(s.permit(&large))
	check(s.Gate.Deny(large.Challenge, must(s.phone.Deny(large.Challenge))))
	if s.permit(&over) == nil || must(s.phone.Reserved(over.Challenge)) || !must(s.phone.Reserved(large.Challenge)) {
		t.Error("a permit went over the budget")
	}
	gatetest.Want(t, gatetest.Allowed, s.approveAndExecute(s.ask(1)))
	if spent := must(s.phone.Holding(s.ticket.Hash)).Spent; spent.Uses != 2 || spent.Amounts["pay"] != gatetest.Budget {
		t.Errorf("spent %+v", spent)
	}
}

func TestAPermitStaysInsideItsChallenge(t *testing.T) {
	s := newScene(t, nil)
	act := s.ask(1)
	check(s.permit(&act))
	if act.Permit.ExpiresAt != s.Now()+owner.PermitLife {
		t.Errorf("a permit lives %d ms", act.Permit.ExpiresAt-s.Now())
	}
	for name, spoil := range map[string]func(*pulse.Challenge){
		"another executor": func(c *pulse.Challenge) { c.Executor[0] ^= 1 },
		"another ticket":   func(c *pulse.Challenge) { c.TicketHash[0] ^= 1 },
		"another route":    func(c *pulse.Challenge) { c.Route = "letter" },
		"negative amount":  func(c *pulse.Challenge) { c.Amount = -1 },
		"lapsed":           func(c *pulse.Challenge) { c.ExpiresAt = s.Now() },
	} {
		bad := act
		spoil(&bad.Challenge)
		if s.permit(&bad) == nil {
			t.Errorf("%s: permitted", name)
		}
	}
	s.Advance(act.Challenge.ExpiresAt - s.Now() - 1)
	check(s.permit(&act))
	if act.Permit.ExpiresAt != act.Challenge.ExpiresAt {
		t.Error("the permit outlives its challenge")
	}
}

func TestTheOwnersClockMarkAndTicketDeadlineHold(t *testing.T) {
	s := newScene(t, nil)
	act := s.ask(1)
	s.Advance(1000)
	must(s.pulse())
	s.restartPhone()
	s.Advance(-1)
	s.wantSigningToFail(act, owner.ErrClockRollback)
	s.Advance(gatetest.TicketLife - 999)
	s.wantSigningToFail(act, owner.ErrExpired)
}

func TestOpenRefusesMissingOrForeignState(t *testing.T) {
	config := owner.Config{Key: gatetest.OwnerKey, Store: gatetest.NewStore(t)}
	if _, err := owner.Open(config); !errors.Is(err, owner.ErrNoState) {
		t.Errorf("missing state: %v", err)
	}
	config = owner.Config{Key: gatetest.StrangerKey, Store: newScene(t, nil).disk, Initialize: true}
	if _, err := owner.Open(config); err == nil {
		t.Error("another key took the state")
	}
}

func TestBadEnrolmentsAreRefused(t *testing.T) {
	s := newScene(t, &pulse.Band{Min: 1, Max: 65535})
	for name, spoil := range map[string]func(*owner.Enrolment){
		"band from 0":                func(e *owner.Enrolment) { e.Band = &pulse.Band{Min: 0, Max: 60} },
		"band upside down":           func(e *owner.Enrolment) { e.Band = &pulse.Band{Min: 61, Max: 60} },
		"band past the field":        func(e *owner.Enrolment) { e.Band = &pulse.Band{Min: 1, Max: 65536} },
		"no route":                   func(e *owner.Enrolment) { e.Ticket.Scope = nil },
		"no use":                     func(e *owner.Enrolment) { e.Ticket.MaxUses = 0 },
		"no life":                    func(e *owner.Enrolment) { e.Ticket.ExpiresAt = e.Ticket.IssuedAt },
		"same ticket, heartbeat off": func(e *owner.Enrolment) { e.Ticket = s.ticket.Ticket },
		"replaces another executor's": func(e *owner.Enrolment) {
			e.Ticket.Audience[0] ^= 1
			e.Replaces = []pulse.Hash{s.ticket.Hash}
		},
	} {
		enrolment := owner.Enrolment{Ticket: s.Draft()}
		spoil(&enrolment)
		if _, err := s.phone.Enrol(enrolment); err == nil {
			t.Errorf("%s: enrolled", name)
		}
	}
}
