//go:build !linux && !darwin

package cputime

import "time"

// Of runs work and returns how long it took. This system has no fine clock for a thread.
func Of(work func()) time.Duration {
	start := time.Now()
	work()
	return time.Since(start)
}
