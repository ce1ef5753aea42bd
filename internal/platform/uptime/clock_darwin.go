package uptime

import (
	"time"

	"golang.org/x/sys/unix"
)

// macOS and iOS: this is mach_continuous_time, which runs on during sleep.
func now() time.Duration { return read(unix.CLOCK_MONOTONIC_RAW) }
