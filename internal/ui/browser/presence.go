//go:build js

package browser

import (
	"sync/atomic"
	"syscall/js"
	"time"
)

// leastJump is far above the coarsest rounding of a browser's clocks.
const leastJump = time.Second

// Clock is an uptime that counts sleep, which a browser's own may not.
type Clock struct {
	start time.Time
	slept atomic.Int64
	gap   time.Duration // between the wall clock and the monotonic one, when last seen
}

// NewClock starts at a second, since an uptime of zero stands for never.
func NewClock() *Clock { return &Clock{start: time.Now().Add(-time.Second)} }

// Uptime lags until CountSleep has run, which can only make a pulse end sooner.
func (c *Clock) Uptime() time.Duration { return time.Since(c.start) + time.Duration(c.slept.Load()) }

// CountSleep adds the time by which the wall clock has jumped ahead. That may also be a user
// who set it, so first it calls distrust, which must drop whatever was timed by Uptime.
func (c *Clock) CountSleep(distrust func()) (jumped bool) {
	now := time.Now()
	jump := now.Round(0).Sub(c.start.Round(0)) - now.Sub(c.start) - c.gap
	c.gap += jump
	if jump < leastJump {
		return false
	}
	distrust()
	c.slept.Add(int64(jump))
	return true
}

// Visibility gives each change, starting with the present state.
func Visibility() <-chan bool {
	changes := make(chan bool, 256)
	host.Call("watchVisibility", js.FuncOf(func(_ js.Value, args []js.Value) any {
		changes <- args[0].Bool()
		return nil
	}))
	return changes
}
