// Package cputime times work by the processor time of its own thread, which
// other programs on the machine hardly disturb.
package cputime

import (
	"runtime"
	"time"
)

// Of runs work, which must not hand anything to another goroutine, and returns what it cost.
func Of(work func()) time.Duration {
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	start := Now()
	work()
	return Now() - start
}
