// Package uptime is a monotonic clock that keeps counting while the device
// sleeps. Go's own monotonic clock stops during suspend on Linux, Android, macOS
// and iOS, which would make an old reading look fresh after waking.
package uptime

import "time"

// Now returns the time since a fixed moment, about when the device started.
// It is the raw oscillator: neither setting nor slewing the wall clock moves it.
func Now() time.Duration { return now() }
