package faults

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/pulse-qr/pulse-qr/internal/sim/gatetest"
	"github.com/pulse-qr/pulse-qr/pulse"
)

// Two waits end a pulse's window exactly.
var interruptions = []event{
	goodPulse, failedPulse, unwrittenPulse, storedRevoke, unwrittenRevoke,
	stop, disconnect, connect, wait(2500), clockBack, restart,
}

const beforeTheAct = -1

type placed struct {
	event
	moment int
}

// orderings visits every sequence of up to depth more interruptions, at every choice of moments.
func orderings(sequence []placed, depth int, visit func([]placed)) {
	visit(sequence)
	if depth == 0 {
		return
	}
	for moment := sequence[len(sequence)-1].moment; moment < moments; moment++ {
		for _, e := range interruptions {
			orderings(append(sequence, placed{e, moment}), depth-1, visit)
		}
	}
}

func TestEveryOrderingAroundAnAct(t *testing.T) {
	t.Parallel()
	depth := size(2, 3)
	orderings([]placed{{goodPulse, beforeTheAct}}, depth, func(sequence []placed) {
		l := newLockstep(t, gatetest.NewMemoryStore())
		ticket := l.enrol(60_000, 2)
		l.run(ask, ticket)
		upTo := func(moment int) {
			for len(sequence) > 0 && sequence[0].moment <= moment {
				next := sequence[0]
				sequence = sequence[1:]
				l.run(next.event, ticket)
			}
		}
		upTo(beforeTheAct)
		l.execute(l.acts[0], upTo)
		// Events meant for moments that the act never reached happen after it. Then the act is
		// tried again.
		upTo(moments)
		l.run(goodPulse, ticket)
		l.execute(l.acts[0], nil)
		l.compareState(ticket)
		count(fmt.Sprintf("orderings to depth %d", depth), 1)
	})
}

func recent[T any](r *rand.Rand, list []T) T {
	return list[len(list)-1-r.IntN(min(len(list), 1+r.IntN(4)))]
}

// randomEvents are weighted so that most walks go on dispatching.
func randomEvents(r *rand.Rand) (step func(*lockstep)) {
	replay := event{"replay", func(l *lockstep, ticket *bothTickets) {
		if len(ticket.pulses) > 0 {
			l.deliver(ticket, recent(r, ticket.pulses), false)
		}
	}}
	forgery := event{"forged pulse", func(l *lockstep, ticket *bothTickets) {
		if len(ticket.pulses) > 0 {
			forged := recent(r, ticket.pulses).real
			forged.Counter = pulse.MaxInteger
			l.agree(ticket.real.Accept(forged), l.model.standing(ticket.model).or("FORGED", true))
		}
	}}
	forgedAct := event{"forged act", func(l *lockstep, _ *bothTickets) {
		if len(l.acts) == 0 {
			return
		}
		act := recent(r, l.acts)
		pick(r, []func(){
			func() { act.real.Payload = []byte("something else") },
			func() { act.real.Permit.ExpiresAt++ },
			func() { act.real.Request.Signature[0] ^= 1 },
		})()
		l.agree(act.real.Execute(), l.model.standing(act.model.ticket).or("FORGED", true))
	}}
	execute := event{"act", func(l *lockstep, _ *bothTickets) {
		during := func(int) {
			for r.IntN(5) == 0 {
				step(l)
			}
		}
		if l.executing {
			during = nil
		}
		if len(l.acts) > 0 {
			l.execute(recent(r, l.acts), during)
		}
	}}
	approve := event{"approve", func(l *lockstep, ticket *bothTickets) {
		for _, e := range []event{ask, goodPulse, execute} {
			l.run(e, ticket)
		}
	}}
	often := []event{approve, goodPulse, ask, execute, wait(1), wait(999), {"compare", (*lockstep).compareState}}
	seldom := []event{
		connect, connect, connect, connect, replay, replay, forgery, forgedAct,
		forgedAct, failedPulse, unwrittenPulse, wait(4000), wait(4999), wait(5000),
	}
	rarely := []event{
		storedRevoke, unwrittenRevoke, stop, disconnect, restart, restart, clockBack, clockBack, wait(30_000),
	}
	events := slices.Concat(slices.Repeat(often, 20), slices.Repeat(seldom, 2), rarely)
	return func(l *lockstep) { l.run(pick(r, events), pick(r, l.tickets)) }
}

func TestRandomWalksAgreeWithTheModel(t *testing.T) {
	t.Parallel()
	const stepsInAWalk = 200
	for walk := range size(25, 5000) {
		store := gatetest.NewMemoryStore()
		if walk%size(25, 100) == 0 {
			store = gatetest.NewStore(t)
		}
		r, l := random(walk), newLockstep(t, store)
		l.enrol(3_600_000, 100)
		l.enrol(r.Int64N(100_000)+1, r.Int64N(5)+1)
		step := randomEvents(r)
		for range stepsInAWalk {
			step(l)
		}
		count("model steps", stepsInAWalk)
		count("model dispatches", int(l.effects))
	}
}
