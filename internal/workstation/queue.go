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

	// After a request leaves the screen unapproved, the screen rests, so that a
	// tap meant for it cannot land on the next. Its delegate rests longer each time.
	screenPause      = time.Second
	firstPause       = 2 * time.Second
	longestPause     = time.Minute
	forgivenessAfter = 5 * time.Minute
)

// queue decides whose request is next. Each delegate has its own room and its
// own pace, so a flood costs only its sender.
type queue struct {
	active     map[string]*request // by key, from admission to receipt
	waiting    []*request          // oldest first
	paces      map[pulse.PublicKey]*pace
	turns      int
	pauseUntil time.Duration
}

type pace struct {
	lastTurn   int
	pause      time.Duration
	pauseUntil time.Duration
	fruitless  *rate.Limiter
	unlogged   int
}

func (q *queue) paceOf(delegate pulse.PublicKey) *pace {
	if q.paces == nil {
		q.paces, q.active = map[pulse.PublicKey]*pace{}, map[string]*request{}
	}
	if q.paces[delegate] == nil {
		q.paces[delegate] = &pace{fruitless: rate.NewLimiter(1, fruitlessBurst)}
	}
	return q.paces[delegate]
}

// at places an uptime on the time line that the limiter wants.
func at(uptime time.Duration) time.Time { return time.Unix(0, 0).Add(uptime) }

func (q *queue) hasRoom(delegate pulse.PublicKey, now time.Duration) error {
	queued := 0
	for _, r := range q.waiting {
		if r.Delegate == delegate {
			queued++
		}
	}
	switch {
	case queued >= MaxQueued:
		return &verdictError{outcome.Busy, fmt.Errorf("this delegate already has %d requests waiting; ask again when one ends", MaxQueued)}
	case q.paceOf(delegate).fruitless.TokensAt(at(now)) < 1:
		return &verdictError{outcome.Busy, errors.New("too many of this delegate's requests came to nothing; wait a second, and ask more slowly")}
	}
	return nil
}

func (q *queue) add(r *request) {
	q.paceOf(r.Delegate)
	q.active[r.key], q.waiting = r, append(q.waiting, r)
}

func (q *queue) remove(r *request) {
	delete(q.active, r.key)
	q.waiting = slices.DeleteFunc(q.waiting, func(other *request) bool { return other == r })
}

// next takes the oldest request of the delegate whose last turn is longest ago.
func (q *queue) next(now time.Duration) *request {
	best := -1
	for i, r := range q.waiting {
		p := q.paces[r.Delegate]
		if now >= max(q.pauseUntil, p.pauseUntil) && (best < 0 || p.lastTurn < q.paces[q.waiting[best].Delegate].lastTurn) {
			best = i
		}
	}
	if best < 0 {
		return nil
	}
	r := q.waiting[best]
	q.waiting = slices.Delete(q.waiting, best, best+1)
	q.turns++
	q.paces[r.Delegate].lastTurn = q.turns
	return r
}

// endTurn notes how a request left the screen.
func (q *queue) endTurn(delegate pulse.PublicKey, approved bool, now time.Duration) {
	p := q.paceOf(delegate)
	if approved || now > p.pauseUntil+forgivenessAfter {
		p.pause = 0
	}
	if !approved {
		p.pause = min(max(2*p.pause, firstPause), longestPause)
		p.pauseUntil, q.pauseUntil = now+p.pause, now+screenPause
	}
}
