package faults

import (
	"fmt"
	"strings"
	"testing"

	"github.com/pulse-qr/pulse-qr/gate"
	"github.com/pulse-qr/pulse-qr/internal/sim/gatetest"
	"github.com/pulse-qr/pulse-qr/pulse"
)

// lockstep does each thing to a real gate and to the model, and fails when they differ.
type lockstep struct {
	t *testing.T
	*gatetest.World
	model   model
	tickets []*bothTickets
	acts    []bothActs
	trace   []string
	effects int64
	// executing is set inside Execute, where a restart is a crash.
	executing bool
}

type bothTickets struct {
	real   gatetest.Ticket
	model  *modelTicket
	pulses []bothPulses
}

type bothPulses struct {
	real  pulse.Pulse
	model modelPulse
}

type bothActs struct {
	real  gatetest.Act
	model *modelAct
}

type event struct {
	name string
	do   func(*lockstep, *bothTickets)
}

type crash struct{}

func newLockstep(t *testing.T, store *gatetest.Store) *lockstep {
	l := &lockstep{t: t, World: gatetest.On(store)}
	l.model.connect()
	return l
}

func (l *lockstep) enrol(life, maxUses int64) *bothTickets {
	ticket := &bothTickets{model: &modelTicket{endsAt: l.model.now + life, maxUses: maxUses}}
	ticket.real = l.Enrol(gatetest.WithHeartbeat, func(terms *gate.Terms) {
		terms.Ticket.ExpiresAt, terms.Ticket.MaxUses = l.Now()+pulse.Millis(life), maxUses
	})
	l.tickets, l.model.tickets = append(l.tickets, ticket), append(l.model.tickets, ticket.model)
	return ticket
}

func (l *lockstep) run(e event, ticket *bothTickets) {
	l.trace = append(l.trace, e.name)
	e.do(l, ticket)
}

func (l *lockstep) same(what string, got, want any) {
	if fmt.Sprint(got) != fmt.Sprint(want) {
		l.t.Fatalf("%s: the gate says %v, the model %v, after: %s", what, got, want, strings.Join(l.trace, ", "))
	}
}

func (l *lockstep) agree(err error, want verdict) { l.same("verdict", gatetest.Verdict(err), want) }

// compareState checks what the gate keeps: counter marks, budgets and revokes.
func (l *lockstep) compareState(ticket *bothTickets) {
	lease, want := ticket.real.Lease(), ticket.model
	var mark int64
	if lease.Pulse != nil {
		mark = lease.Pulse.Counter
	}
	l.same("counter, used, uses, amount, revoked",
		[]any{mark, lease.PulseUsed, lease.Spent.Uses, lease.Spent.Amounts["pay"], lease.Revoked},
		[]any{want.stored.counter, want.used, want.uses, want.uses * gatetest.Price, want.revoked})
}

func (l *lockstep) onDisk(full bool, call func() error) (err error) {
	if !full {
		return call()
	}
	l.Store.WhileFull(func() { err = call() })
	return err
}

func (l *lockstep) deliver(ticket *bothTickets, p bothPulses, diskFull bool) {
	l.agree(l.onDisk(diskFull, func() error { return ticket.real.Accept(p.real) }),
		l.model.accept(ticket.model, p.model, diskFull))
}

func beat(name string, passing, diskFull bool) event {
	return event{name, func(l *lockstep, ticket *bothTickets) {
		signed := ticket.real.Pulse(func(p *pulse.Pulse) { p.Heartbeat.Passed = passing })
		p := bothPulses{signed, modelPulse{signed.Counter, l.model.now, l.model.sessions, passing}}
		ticket.pulses = append(ticket.pulses, p)
		l.deliver(ticket, p, diskFull)
	}}
}

func revoke(name string, diskFull bool) event {
	return event{name, func(l *lockstep, ticket *bothTickets) {
		l.agree(l.onDisk(diskFull, ticket.real.Revoke), l.model.revoke(ticket.model, diskFull))
	}}
}

func wait(ms int64) event {
	return event{fmt.Sprintf("wait %d ms", ms), func(l *lockstep, _ *bothTickets) {
		l.Advance(pulse.Millis(ms))
		l.model.now += ms
	}}
}

var (
	goodPulse, failedPulse = beat("pulse", true, false), beat("failed heartbeat", false, false)
	unwrittenPulse         = beat("failed heartbeat on a full disk", false, true)
	storedRevoke           = revoke("revoke", false)
	unwrittenRevoke        = revoke("revoke on a full disk", true)

	stop       = event{"stop", func(l *lockstep, _ *bothTickets) { l.model.stop(); l.agree(l.Gate.Stop(), allow) }}
	disconnect = event{
		"disconnect",
		func(l *lockstep, _ *bothTickets) { l.model.receiving = false; l.agree(l.Gate.Disconnect(), allow) },
	}
	connect = event{"connect", func(l *lockstep, _ *bothTickets) { l.agree(l.Connect(), l.model.connect()) }}

	restart = event{"restart", func(l *lockstep, _ *bothTickets) {
		if l.executing {
			panic(crash{})
		}
		l.Restart()
		l.model.restart()
	}}
	// A gate can notice a rollback only from a time that it has seen, so it is shown this one.
	clockBack = event{"clock back", func(l *lockstep, _ *bothTickets) {
		_, err := l.Gate.Now()
		l.agree(err, l.model.clock())
		l.model.clockMark = max(l.model.clockMark, l.model.now)
		wait(-1000).do(l, nil)
	}}
	ask = event{"ask", func(l *lockstep, ticket *bothTickets) {
		act, err := ticket.real.Permit(gatetest.Action(gatetest.Price))
		l.agree(err, l.model.challenge(ticket.model))
		if err == nil {
			l.acts = append(l.acts, bothActs{
				act,
				&modelAct{
					ticket:     ticket.model,
					session:    l.model.session,
					permitEnds: l.model.now + int64(gatetest.PermitLife),
				},
			})
		}
	}}
)

// The moments inside an act at which something else can happen.
const (
	consumeAcknowledgement = iota
	preparation
	finalAcknowledgement
	moments
)

// execute runs an act, and calls during at each moment that it reaches.
func (l *lockstep) execute(act bothActs, during func(moment int)) {
	l.trace = append(l.trace, "execute(")
	defer func() {
		l.trace = append(l.trace, ")")
		l.same("effects", l.Effects.Load(), l.effects)
	}()
	if refusal := l.model.consume(act.model); refusal != allow {
		l.agree(act.real.Execute(), refusal)
		return
	}
	at := func(moment int) func() {
		return func() {
			// A refusal also writes, to store its time. That write does not count as a moment
			// inside the act.
			if during != nil && (moment != finalAcknowledgement || l.model.dispatch(act.model) == allow) {
				l.trace = append(l.trace, fmt.Sprintf("moment %d:", moment))
				during(moment)
			}
		}
	}
	if during != nil {
		l.Store.AtWrite(map[int]gatetest.Fault{
			1: {Late: at(consumeAcknowledgement)},
			2: {Late: at(finalAcknowledgement)},
		})
		l.executing = true
		defer func() {
			l.Store.AtWrite(nil)
			l.executing = false
			if cause := recover(); cause == (crash{}) {
				restart.do(l, nil)
			} else if cause != nil {
				panic(cause)
			}
		}()
	}
	err := act.real.Execute(at(preparation))
	l.agree(err, l.model.dispatch(act.model))
	if err == nil {
		l.effects++
	}
}
