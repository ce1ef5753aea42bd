package uptime

import (
	"sync"
	"time"

	"golang.org/x/sys/unix"
)

var suspended struct {
	sync.Mutex
	total time.Duration
}

// Linux and Android: CLOCK_BOOTTIME counts suspend, but is slewed with the wall clock.
// So this is the raw clock, plus what CLOCK_BOOTTIME has gained on CLOCK_MONOTONIC.
func now() time.Duration {
	suspended.Lock()
	defer suspended.Unlock()
	// In this order, a pause between the readings makes the gain too small, never too large.
	suspended.total = max(suspended.total, read(unix.CLOCK_BOOTTIME)-read(unix.CLOCK_MONOTONIC))
	return read(unix.CLOCK_MONOTONIC_RAW) + suspended.total
}
