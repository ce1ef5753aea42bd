package faults

import (
	"fmt"
	"testing"

	"github.com/pulse-qr/pulse-qr/gate"
	"github.com/pulse-qr/pulse-qr/internal/sim/gatetest"
	"github.com/pulse-qr/pulse-qr/owner"
	"github.com/pulse-qr/pulse-qr/pulse"
)

// life is a ticket from enrolment to revoke, with a real owner and gate, each on SQLite. A step
// that fails is tried again, as the apps would. Each acknowledgement is noted, to check that it
// survives a restart.
type life struct {
	t *testing.T
	*gatetest.World
	phone     *owner.Owner
	phoneDisk *gatetest.Store
	ticket    gatetest.Ticket

	counter, permits int64
	newest           pulse.Pulse
}

func (l *life) persist(step func() error) {
	if first := step(); first != nil {
		if err := step(); err != nil {
			l.t.Fatalf("one fault (%v) did lasting harm: %v", first, err)
		}
	}
}

func (l *life) beat() error {
	p, err := l.phone.Pulse(l.ticket.Hash, l.Session, l.Now)
	if err != nil {
		return err
	}
	if p.Counter <= l.counter {
		l.t.Fatalf("the owner signed counter %d after %d", p.Counter, l.counter)
	}
	l.counter = p.Counter
	err = l.ticket.Accept(p)
	if err == nil {
		l.newest = p
	}
	return err
}

func (l *life) act() error {
	act, err := l.ticket.Permit(gatetest.Action(gatetest.Price))
	if err == nil {
		act.Permit, act.Revokes, err = l.phone.Permit(act.Challenge, l.Now)
	}
	if err == nil {
		l.permits++
		err = l.beat()
	}
	if err != nil {
		return err
	}
	before := l.Effects.Load()
	execute := func() error {
		return act.ExecuteWith(func(capability *gate.Capability) error {
			return capability.Dispatch(func() error {
				if l.Now() >= l.newest.ExpiresAt {
					l.t.Fatal("a late acknowledgement stretched the window")
				}
				return l.Effect()
			})
		})
	}
	err = execute()
	if (err == nil) != (l.Effects.Load() == before+1) {
		l.t.Fatalf("%d effects, but Execute said: %v", l.Effects.Load()-before, err)
	}
	// A second pulse must not give the permit a second use.
	l.Store.Aside(func() {
		l.phoneDisk.Aside(func() {
			check(l.beat())
			if again := execute(); again == nil {
				err = nil
			}
		})
	})
	if l.Effects.Load() > before+1 {
		l.t.Fatal("one permit was dispatched twice")
	}
	return err
}

func (l *life) live() {
	l.persist(func() error {
		holding, err := l.phone.Enrol(owner.Enrolment{Ticket: l.Draft()})
		l.ticket = l.Adopt(gate.Terms{Ticket: holding.Ticket, Policy: holding.Policy})
		return err
	})
	l.persist(l.ticket.Register)
	l.persist(l.Connect)
	l.persist(l.act)
	l.persist(l.Gate.Disconnect)
	l.persist(l.Gate.Stop)
	l.persist(func() error { return l.phone.Revoke(l.ticket.Hash) })
	l.persist(func() error {
		revokes, err := l.phone.Unacknowledged(gatetest.ExecutorKey.ID())
		if err != nil {
			return err
		}
		return l.Gate.Revoke(revokes...)
	})
}

func (l *life) checkAfterRestart() {
	l.Restart()
	l.phoneDisk.AtStep(nil)
	l.phoneDisk.Reopen()
	lease := l.ticket.Lease()
	held := must(must(owner.Open(owner.Config{Key: gatetest.OwnerKey, Store: l.phoneDisk})).Holding(l.ticket.Hash))
	switch effects := l.Effects.Load(); {
	case effects != 1:
		l.t.Fatalf("%d effects", effects)
	case !lease.Revoked || !held.Revoked:
		l.t.Fatal("an acknowledged revoke was lost")
	case lease.Pulse.Counter < l.newest.Counter:
		l.t.Fatal("the counter mark fell")
	case lease.Spent.Uses < effects || lease.Spent.Uses > l.permits || held.Spent.Uses < l.permits:
		l.t.Fatalf("%d permits, but the gate counts %d and the owner %d", l.permits, lease.Spent.Uses, held.Spent.Uses)
	}
}

func TestEachFaultAtEveryStorageStep(t *testing.T) {
	t.Parallel()
	faults := map[string]func(*life) gatetest.Fault{
		"failure":             func(*life) gatetest.Fault { return gatetest.Fault{Fail: true} },
		"lost swap":           func(*life) gatetest.Fault { return gatetest.Fault{Lose: true} },
		"error after writing": func(*life) gatetest.Fault { return gatetest.Fault{Unsynced: true} },
		"late acknowledgement": func(l *life) gatetest.Fault {
			return gatetest.Fault{Late: func() { l.Advance(pulse.Window) }}
		},
	}
	newStore := size(func(testing.TB) *gatetest.Store { return gatetest.NewMemoryStore() }, gatetest.NewStore)
	for name, fault := range faults {
		for _, side := range []string{"gate", "owner"} {
			// The sweep ends at the first step that the life does not reach.
			for step, steps := 1, 1; step <= steps; step++ {
				t.Run(fmt.Sprintf("%s at step %d of the %s", name, step, side), func(t *testing.T) {
					l := &life{t: t, World: gatetest.On(newStore(t)), phoneDisk: newStore(t)}
					l.phone = must(owner.Open(owner.Config{
						Key:        gatetest.OwnerKey,
						Store:      l.phoneDisk,
						Initialize: true,
					}))
					disk := map[string]*gatetest.Store{"gate": l.Store, "owner": l.phoneDisk}[side]
					disk.AtStep(map[int]gatetest.Fault{step: fault(l)})
					l.live()
					steps, _ = disk.Counts()
					l.checkAfterRestart()
					count("storage faults", 1)
				})
			}
		}
	}
}
