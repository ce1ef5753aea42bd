package uptime

import "golang.org/x/sys/unix"

// Linux and Android: CLOCK_MONOTONIC plus the time spent in suspend.
const clock = unix.CLOCK_BOOTTIME
