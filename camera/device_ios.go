package camera

// #cgo CFLAGS: -fobjc-arc
// #cgo LDFLAGS: -framework AVFoundation -framework CoreMedia -framework CoreVideo -framework Foundation
// #include "avfoundation_ios.h"
import "C"

import (
	"context"
	"fmt"
	"time"
	"unsafe"
)

var errNotAllowed = fmt.Errorf("%w: allow it in Settings > Privacy & Security > Camera", ErrRefused)

// Devices lists the phone's two sides.
func Devices() ([]Device, error) { return phoneDevices(), nil }

// Open starts the Back or Front camera; "" is the back. iOS asks for permission
// only once. Next waits for the answer, and reports most failures.
func Open(id string) (Source, error) {
	if C.cameraAccess() == C.CameraRefused {
		return nil, errNotAllowed
	}
	return openPhone(id, film)
}

func film(ctx context.Context, side string, frames *mailbox) error {
	ticks := time.Tick(filmingTick)
	if C.cameraAccess() == C.CameraUndecided {
		C.cameraAsk()
	}
	for C.cameraAccess() == C.CameraUndecided {
		select {
		case <-ticks:
		case <-ctx.Done():
			return ctx.Err()
		}
	}
	if C.cameraAccess() == C.CameraRefused {
		return errNotAllowed
	}
	run := beginFilming(frames)
	defer run.end()
	camera := C.cameraStart(C.uintptr_t(run.number), side == Front, phoneExposureStops)
	defer C.cameraStop(camera)
	return run.watch(ctx, ticks, func() error { return nil })
}

//export cameraFrame
func cameraFrame(number C.uintptr_t, plane *C.uint8_t, width, height, rowStride C.size_t) {
	withFilming(uintptr(number), func(run *filming) {
		run.deliver(unsafe.Slice((*byte)(plane), height*rowStride), int(width), int(height), int(rowStride))
	})
}

//export cameraFault
func cameraFault(number C.uintptr_t, fault C.CameraFault, reason *C.char) {
	err := fmt.Errorf("the camera stopped (%s): if this goes on, restart the phone", C.GoString(reason))
	switch fault {
	case C.CameraMissing:
		err = errNoLens
	case C.CameraBusy:
		err = errOtherApp
	}
	withFilming(uintptr(number), func(run *filming) { run.abort(err) })
}
