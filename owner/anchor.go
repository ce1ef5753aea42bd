package owner

import (
	"time"

	"github.com/pulse-qr/pulse-qr/pulse"
)

// Clock tells an executor's time.
type Clock func() pulse.Millis

const (
	// driftOverWindow covers what an executor's oscillator can lose while a pulse lives.
	driftOverWindow pulse.Millis = 5
	// cameraDelay is the most that a hear is taken to have aged on its way.
	cameraDelay pulse.Millis = 1000
)

// Anchor estimates one executor's clock from the times in its [pulse.Hear] messages. It stays behind
// that clock, because a pulse dated ahead is refused at first and then lives too long. It is given
// the owner's uptime, on a clock that includes suspend. The zero Anchor has had no message yet.
type Anchor struct {
	// Steady says that the uptime is never slewed, and that the executor's clock keeps up with its
	// own oscillator until each open hear expires. Otherwise the anchor allows for a slew of a
	// twelfth, and so needs a hear from the last half minute or so.
	Steady bool

	session pulse.Nonce
	time    pulse.Millis
	uptime  time.Duration
	// newest is the time in the latest hear, and openUntil the furthest deadline in an open one.
	newest, openUntil pulse.Millis
}

// Hear takes a verified [pulse.Hear]. While the executor waits for something, one that
// was merely slow to arrive does not set the anchor back.
func (a *Anchor) Hear(hear pulse.Hear, uptime time.Duration) {
	if hear.Session != a.session {
		*a = Anchor{Steady: a.Steady, session: hear.Session}
	}
	if hear.IssuedAt <= a.newest {
		return
	}
	told := hear.IssuedAt - driftOverWindow
	if lead := a.Now(uptime) - told; lead < 0 || lead > cameraDelay || hear.IssuedAt >= a.openUntil {
		a.time, a.uptime = told, uptime
	}
	a.newest = hear.IssuedAt
	if hear.Open != (pulse.Tag{}) {
		a.openUntil = max(a.openUntil, hear.ExpiresAt)
	}
}

// Now returns the executor's time. It runs a thousandth slow, which is as much as two oscillators can differ.
func (a *Anchor) Now(uptime time.Duration) pulse.Millis {
	elapsed := uptime - a.uptime
	if !a.Steady {
		elapsed -= elapsed / 12
	}
	return a.time + pulse.Millis((elapsed - elapsed/1000).Milliseconds())
}
