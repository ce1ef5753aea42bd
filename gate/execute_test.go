package gate_test

import (
	"errors"
	"sync"
	"testing"
	"time"

	"github.com/pulse-qr/pulse-qr/gate"
	"github.com/pulse-qr/pulse-qr/internal/sim/gatetest"
	"github.com/pulse-qr/pulse-qr/pulse"
)

func TestRefusalPriority(t *testing.T) {
	s := newScene(t)
	s.want(allowed, s.act.Execute())
	// Each step adds a cause, and keeps all those before it.
	s.want(pulse.Used, s.act.Execute())
	s.Advance(5000)
	s.want(pulse.Silent, s.act.Execute())
	s.act.Permit.Signature[0] ^= 1
	s.want(pulse.Forged, s.act.Execute())
	s.Advance(gatetest.TicketLife)
	s.want(pulse.Expired, s.act.Execute())
	s.want(pulse.Expired, s.ticket.Accept(pulse.Pulse{}))
	check(s.ticket.Revoke())
	s.want(pulse.Revoked, s.act.Execute())
	s.want(pulse.Revoked, s.ticket.Accept(pulse.Pulse{}))
}

func TestEveryDeadlineIsExclusiveUpToDispatch(t *testing.T) {
	const deadline = 1000
	for _, c := range []struct {
		name    string
		approve func(*scene) gatetest.Act
		want    pulse.State
	}{
		{"ticket", func(s *scene) gatetest.Act {
			return s.Enrol(func(x *gate.Terms) { x.Ticket.ExpiresAt = s.Now() + deadline }).Approve()
		}, pulse.Expired},
		{"challenge", func(s *scene) gatetest.Act {
			action := gatetest.Action(1)
			action.Life = deadline * time.Millisecond
			return must(s.ticket.Permit(action))
		}, pulse.Silent},
		{"permit", func(s *scene) gatetest.Act {
			s.Advance(gatetest.PermitLife - deadline)
			check(s.ticket.Beat())
			return s.act
		}, pulse.Silent},
		{"pulse", func(s *scene) gatetest.Act {
			check(s.ticket.Beat(func(p *pulse.Pulse) { p.IssuedAt -= 5000 - deadline }))
			return s.act
		}, pulse.Silent},
		{"heartbeat", func(s *scene) gatetest.Act {
			check(s.ticket.Beat(func(p *pulse.Pulse) { p.Heartbeat.ObservedAt -= 15_000 - deadline }))
			return s.act
		}, pulse.Silent},
	} {
		t.Run(c.name, func(t *testing.T) {
			for wait, want := range map[pulse.Millis]pulse.State{deadline - 1: allowed, deadline: c.want} {
				for _, execute := range moments {
					s := newScene(t, gatetest.WithHeartbeat)
					s.act = c.approve(s)
					s.want(want, execute(s, func() { s.Advance(wait) }))
				}
			}
		})
	}
}

func TestTheNewestHeartbeatDecides(t *testing.T) {
	for name, spoil := range map[string]func(*pulse.Pulse){
		"failed":        gatetest.Failing,
		"1 ms ahead":    func(p *pulse.Pulse) { p.Heartbeat.ObservedAt++ },
		"15,000 ms old": func(p *pulse.Pulse) { p.Heartbeat.ObservedAt -= 15_000 },
	} {
		t.Run(name, func(t *testing.T) {
			s := newScene(t, gatetest.WithHeartbeat)
			passing := s.ticket.Pulse()
			s.want(allowed, s.ticket.Beat(spoil))
			s.want(pulse.Silent, s.ticket.Accept(passing))
			s.want(pulse.Silent, s.act.Execute())
			check(s.ticket.Beat())
			s.want(allowed, s.act.Execute())
		})
	}
}

func TestATicketDoesNotActBeforeItBegins(t *testing.T) {
	s := newScene(t, func(x *gate.Terms) { x.Ticket.IssuedAt++ })
	s.want(pulse.Silent, s.act.Execute())
	s.Advance(1)
	s.want(allowed, s.act.Execute())
}

func TestAFreshPulseRestoresNothing(t *testing.T) {
	for name, limit := range map[string]func(*gate.Terms){
		"uses":   func(x *gate.Terms) { x.Ticket.MaxUses = 2 },
		"budget": func(x *gate.Terms) { x.Ticket.Scope[0].MaxAmount = 2*gatetest.Price + 1 },
	} {
		t.Run(name, func(t *testing.T) {
			s := newScene(t, limit)
			second, third := s.ticket.Approve(), s.ticket.Approve()
			for i, want := range []pulse.State{allowed, pulse.Used, allowed, pulse.Used} {
				check(s.ticket.Beat())
				s.want(want, []gatetest.Act{s.act, s.act, second, third}[i].Execute())
			}
			s.restartAndConnect()
			check(s.ticket.Register())
			_, err := s.ticket.Permit(gatetest.Action(gatetest.Price))
			s.want(pulse.Used, err)
			s.wantTotals(2, 2)
		})
	}
}

func TestAChallengeStaysInScope(t *testing.T) {
	s := newScene(t)
	for name, spoil := range map[string]func(*gate.Action){
		"another route":   func(a *gate.Action) { a.Route = "letter" },
		"changed route":   func(a *gate.Action) { a.RouteHash = wrongHash },
		"negative amount": func(a *gate.Action) { a.Amount = -1 },
		"over budget":     func(a *gate.Action) { a.Amount = gatetest.Budget + 1 },
	} {
		action := gatetest.Action(1)
		spoil(&action)
		if _, err := s.ticket.Permit(action); !errors.Is(err, gate.ErrOutOfScope) && gate.StateOf(err) != pulse.Used {
			t.Errorf("%s: %v", name, err)
		}
	}
}

func TestOpenChallengesAreBounded(t *testing.T) {
	s := newScene(t)
	for range gate.MaxOpenChallenges - 1 {
		must(s.Gate.Challenge(s.ticket.Hash, gatetest.Action(1)))
	}
	if _, err := s.Gate.Challenge(s.ticket.Hash, gatetest.Action(1)); err == nil {
		t.Fatal("a challenge past the limit was opened")
	}
	s.Advance(pulse.Millis(gate.DefaultChallengeLife.Milliseconds()))
	s.want(allowed, s.ticket.Approve().Execute())
}

func TestAReferenceIsConsumedOnce(t *testing.T) {
	s := newScene(t)
	action := gatetest.Action(gatetest.Price)
	action.Reference = "invoice 7"
	first, second := must(s.ticket.Permit(action)), must(s.ticket.Permit(action))
	s.want(allowed, first.Execute(func() {
		if act := must(gate.Journalled(s.Store, action.Reference)); act == nil || act.Permit != first.Permit {
			t.Errorf("journalled before dispatch: %+v", act)
		}
	}))
	check(s.ticket.Beat())
	s.want(pulse.Used, second.Execute())
	s.restartAndConnect()
	_, err := s.ticket.Permit(action)
	s.want(pulse.Used, err)
}

func TestConcurrentActsShareOnePulse(t *testing.T) {
	s := newScene(t)
	var acts []gatetest.Act
	for range 16 {
		acts = append(acts, s.act, must(s.ticket.Permit(gatetest.Action(gatetest.Price))))
	}
	var running sync.WaitGroup
	for _, act := range acts {
		running.Go(func() {
			if err := act.Execute(); err != nil && gate.StateOf(err) != pulse.Used {
				t.Error(err)
			}
		})
	}
	running.Wait()
	s.wantTotals(1, 1)
}

func TestALostSwapRepeatsNoEffect(t *testing.T) {
	s := newScene(t)
	s.Store.AtWrite(faults{1: {Lose: true}, 2: {Lose: true}, 3: {Lose: true}, 5: {Lose: true}})
	s.want(allowed, s.act.Execute())
	s.wantTotals(1, 1)
}

func TestACapabilityWorksOnceAndIsNeverRefunded(t *testing.T) {
	failure := errors.New("the provider's answer is unknown")
	var kept *gate.Capability
	for _, c := range []struct {
		name    string
		prepare func(*scene, *gate.Capability) error
		want    error
		effects int64
	}{
		{"never used", func(*scene, *gate.Capability) error { return nil }, gate.ErrNotDispatched, 0},
		{"preparation fails", func(*scene, *gate.Capability) error { return failure }, failure, 0},
		{"used twice", func(s *scene, c *gate.Capability) error {
			defer c.Dispatch(s.Effect) //nolint:errcheck // the count of effects is the check
			return c.Dispatch(s.Effect)
		}, nil, 1},
		{"effect's error is dropped", func(_ *scene, c *gate.Capability) error {
			_ = c.Dispatch(func() error { return failure })
			return nil
		}, failure, 0},
		{"final write fails", func(s *scene, c *gate.Capability) error {
			s.Store.AtWrite(faults{1: {Fail: true}})
			_ = c.Dispatch(s.Effect)
			return nil
		}, gatetest.ErrDisk, 0},
		{"dispatch outlasts prepare", func(s *scene, c *gate.Capability) error {
			started := make(chan struct{})
			go c.Dispatch(func() error { //nolint:errcheck // Execute returns it
				close(started)
				time.Sleep(10 * time.Millisecond)
				return s.Effect()
			})
			<-started
			return nil
		}, nil, 1},
	} {
		t.Run(c.name, func(t *testing.T) {
			s := newScene(t)
			err := s.act.ExecuteWith(func(given *gate.Capability) error {
				kept = given
				return c.prepare(s, given)
			})
			if !errors.Is(err, c.want) {
				t.Errorf("got %v, want %v", err, c.want)
			}
			if kept.Dispatch(s.Effect) == nil {
				t.Error("the capability outlived its call")
			}
			check(s.ticket.Beat())
			s.want(pulse.Used, s.act.Execute())
			s.wantTotals(c.effects, 1)
		})
	}
}
