package uptime

import (
	"sync"
	"time"
	"unsafe"

	"golang.org/x/sys/windows"
)

// The performance counter runs on through standby and hibernation.
var (
	kernel32  = windows.NewLazySystemDLL("kernel32.dll")
	counter   = kernel32.NewProc("QueryPerformanceCounter")
	frequency = sync.OnceValue(func() time.Duration { return query(kernel32.NewProc("QueryPerformanceFrequency")) })
)

func now() time.Duration {
	ticks, perSecond := query(counter), frequency()
	return ticks/perSecond*time.Second + ticks%perSecond*time.Second/perSecond // in two parts, not to overflow
}

func query(proc *windows.LazyProc) (value time.Duration) {
	_, _, _ = proc.Call(uintptr(unsafe.Pointer(&value))) // documented never to fail
	return value
}
