//go:build linux || darwin

package uptime

import (
	"time"

	"golang.org/x/sys/unix"
)

func read(clock int32) time.Duration {
	var t unix.Timespec
	if err := unix.ClockGettime(clock, &t); err != nil {
		// Every supported kernel has this clock, and no other answer is safe.
		panic("uptime: " + err.Error())
	}
	return time.Duration(t.Nano())
}
