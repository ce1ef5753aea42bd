//go:build !linux && !darwin

package cputime

import "time"

var started = time.Now()

// Now stands in with the wall clock, as this system has no fine clock for a thread.
func Now() time.Duration { return time.Since(started) }
