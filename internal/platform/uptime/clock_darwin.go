package uptime

import "golang.org/x/sys/unix"

// macOS and iOS: this is mach_continuous_time, which runs on during sleep.
const clock = unix.CLOCK_MONOTONIC_RAW
