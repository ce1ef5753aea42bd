package owner

import (
	"time"

	"github.com/pulse-qr/pulse-qr/pulse"
)

// Clock tells an executor's time.
type Clock func() pulse.Millis

// Anchor estimates one executor's clock from the times in its [pulse.Hear] messages, and never runs
// ahead of it. It is given the owner's uptime, on a clock that includes suspend. The zero Anchor
// has had no message yet.
type Anchor struct {
	session pulse.Nonce
	time    pulse.Millis
	uptime  time.Duration
}

// Hear sets the anchor from a verified [pulse.Hear]. Within a session the anchor only moves
// forward.
func (a *Anchor) Hear(hear pulse.Hear, uptime time.Duration) {
	if hear.Session != a.session || hear.IssuedAt > a.Now(uptime) {
		*a = Anchor{hear.Session, hear.IssuedAt, uptime}
	}
}

// Now returns the executor's time. It runs a thousandth slow, more than any two
// quartz clocks differ, because a pulse from the future is refused.
func (a *Anchor) Now(uptime time.Duration) pulse.Millis {
	elapsed := uptime - a.uptime
	return a.time + pulse.Millis((elapsed - elapsed/1000).Milliseconds())
}
