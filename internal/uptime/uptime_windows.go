package uptime

import (
	"time"
	"unsafe"

	"golang.org/x/sys/windows"
)

// Interrupt time counts sleep and hibernation; only the "unbiased" calls leave them out.
var queryInterruptTime = windows.NewLazySystemDLL("api-ms-win-core-realtime-l1-1-1.dll").NewProc("QueryInterruptTimePrecise")

func now() time.Duration {
	var ticks uint64
	_, _, _ = queryInterruptTime.Call(uintptr(unsafe.Pointer(&ticks))) // returns void
	return time.Duration(ticks) * 100 * time.Nanosecond
}
