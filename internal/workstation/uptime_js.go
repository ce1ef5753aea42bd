package workstation

import "time"

// A browser has no default: its monotonic clock may stop while the device sleeps.
var systemUptime func() time.Duration
