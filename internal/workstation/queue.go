package workstation

import (
	"errors"
	"fmt"
	"slices"
	"time"

	"golang.org/x/time/rate"

	"github.com/pulse-qr/pulse-qr/internal/act/outcome"
	"github.com/pulse-qr/pulse-qr/pulse"
)

const (
	// MaxQueued is how many requests one delegate may have waiting.
	MaxQueued = 8
	// A delegate may make this many fruitless requests at once, and then one a second.
	fruitlessBurst = 100
	// As many of its refusals are logged at once, and then one a minute. A longer payload is left out of them.
	refusalInterval   = time.Minute
	maxRefusedPayload = 1 << 10
	// It may have this many acts looked up at once, and then one in each interval.
	lookUpBurst    = 10
	lookUpInterval = 10 * time.Second
	// Its previews run before the owner has a say, and are held to a rate in the same way.
	previewBurst    = 10
	previewInterval = 5 * time.Second
	// Likewise for surveys, of which each git push makes one.
	surveyBurst    = 30
	surveyInterval = 2 * time.Second

	// After a request leaves the screen unapproved, the screen rests, so that a
	// tap meant for it cannot land on the next. Its delegate rests longer each time.
	screenPause      = time.Second
	firstPause       = 2 * time.Second
	longestPause     = time.Minute
	forgivenessAfter = 5 * time.Minute
)

// queue decides whose request is next. Each delegate has its own room and its
// own pace, so a flood costs only its sender. All its times are uptimes.
type queue struct {
	active  map[string]*request // by key, from admission to receipt
	waiting []*request          // oldest first
	current *request            // the one whose turn it is, or nil
	// pastTurns are the latest, since the phone may show their approvals a while longer.
	pastTurns []pastTurn

	paces      map[pulse.PublicKey]*pace
	arrivals   int
	turns      int
	pauseUntil time.Duration
}

// pastTurn is a challenge that has left the monitor.
type pastTurn struct {
	challenge pulse.Challenge
	policy    pulse.Policy
	consumed  bool
}

// pace is how fast one delegate may go.
type pace struct {
	lastTurn   int
	pause      time.Duration
	pauseUntil time.Duration
	// fruitless limits the requests that end without an act.
	fruitless, lookUps, surveys, previews *rate.Limiter
	// unlogged counts the refusals past the limit of loggedRefusals.
	loggedRefusals *rate.Limiter
	unlogged       int
}

func newQueue() *queue {
	return &queue{active: map[string]*request{}, paces: map[pulse.PublicKey]*pace{}}
}

func (q *queue) paceOf(delegate pulse.PublicKey) *pace {
	if q.paces[delegate] == nil {
		q.paces[delegate] = &pace{
			fruitless:      rate.NewLimiter(1, fruitlessBurst),
			loggedRefusals: rate.NewLimiter(rate.Every(refusalInterval), fruitlessBurst),
			lookUps:        rate.NewLimiter(rate.Every(lookUpInterval), lookUpBurst),
			previews:       rate.NewLimiter(rate.Every(previewInterval), previewBurst),
			surveys:        rate.NewLimiter(rate.Every(surveyInterval), surveyBurst),
		}
	}
	return q.paces[delegate]
}

// asTime turns an uptime into the time.Time that a limiter takes.
func asTime(uptime time.Duration) time.Time { return time.Unix(0, 0).Add(uptime) }

// countFruitless notes a request that ended without an act. Only a large one can run up a debt.
func (p *pace) countFruitless(now time.Duration, cost int) {
	if cost > 1 {
		p.fruitless.ReserveN(asTime(now), cost)
	} else {
		p.fruitless.AllowN(asTime(now), 1)
	}
}

func (p *pace) takeUnlogged() int {
	count := p.unlogged
	p.unlogged = 0
	return count
}

func (q *queue) checkRoom(delegate pulse.PublicKey, now time.Duration) error {
	queued := 0
	for _, r := range q.waiting {
		if r.Delegate == delegate {
			queued++
		}
	}
	switch {
	case queued >= MaxQueued:
		return endsAs(outcome.Busy,
			fmt.Errorf("this delegate already has %d requests waiting; ask again when one ends", MaxQueued))
	case q.paceOf(delegate).fruitless.TokensAt(asTime(now)) < 1:
		return endsAs(outcome.Busy,
			errors.New("too many of this delegate's requests came to nothing; wait a second, and ask more slowly"))
	}
	return nil
}

func (q *queue) add(r *request) {
	q.arrivals++
	q.active[r.key], r.arrival = r, q.arrivals
	q.waiting = append(q.waiting, r)
}

func (q *queue) remove(r *request) {
	delete(q.active, r.key)
	q.waiting = slices.DeleteFunc(q.waiting, func(other *request) bool { return other == r })
}

func (q *queue) dispatching() bool { return q.current != nil && q.current.stage == Dispatching }

// undecided returns the requests that have not yet been handed to the gate.
func (q *queue) undecided() []*request {
	requests := slices.Clone(q.waiting)
	if q.current != nil && !q.dispatching() {
		requests = append(requests, q.current)
	}
	return requests
}

// next takes the oldest request of the delegate whose last turn is longest ago.
func (q *queue) next(now time.Duration) *request {
	var best *request
	for _, r := range q.waiting {
		pace := q.paceOf(r.Delegate)
		rested := now >= max(q.pauseUntil, pace.pauseUntil)
		if rested && !r.describing && (best == nil || pace.lastTurn < q.paceOf(best.Delegate).lastTurn) {
			best = r
		}
	}
	if best == nil {
		return nil
	}
	q.waiting = slices.DeleteFunc(q.waiting, func(r *request) bool { return r == best })
	q.turns++
	q.paceOf(best.Delegate).lastTurn = q.turns
	return best
}

func (q *queue) remember(turn pastTurn) {
	const remembered = 8
	q.pastTurns = append(q.pastTurns, turn)
	q.pastTurns = q.pastTurns[max(0, len(q.pastTurns)-remembered):]
}

// endTurn notes how the current request left the monitor.
func (q *queue) endTurn(now time.Duration) {
	r := q.current
	approved := r.entry.Act != nil
	q.current = nil
	q.remember(pastTurn{r.challenge, r.policy, approved})

	pace := q.paceOf(r.Delegate)
	if approved || now > pace.pauseUntil+forgivenessAfter {
		pace.pause = 0
	}
	if !approved {
		pace.pause = min(max(2*pace.pause, firstPause), longestPause)
		pace.pauseUntil, q.pauseUntil = now+pace.pause, now+screenPause
	}
}
