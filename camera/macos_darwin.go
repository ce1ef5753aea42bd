//go:build !ios

package camera

/*
#cgo LDFLAGS: -framework AVFoundation -framework CoreMedia -framework Foundation
#include <stdlib.h>
#include "macos_darwin.h"
*/
import "C"

import (
	"context"
	"errors"
	"fmt"
	"image"
	"slices"
	"sync"
	"time"
	"unsafe"

	// Not pion's camera driver, which lists cameras at start-up and panics if that fails.
	"github.com/pion/mediadevices/pkg/avfoundation"
	"github.com/pion/mediadevices/pkg/frame"
	"github.com/pion/mediadevices/pkg/prop"
)

// Devices lists the cameras, in the system's order.
func Devices() ([]Device, error) {
	cameras, err := enumerate()
	var devices []Device
	for _, cam := range cameras {
		devices = append(devices, Device{ID: cam.UID, Name: cam.Name})
	}
	return devices, err
}

var enumerating sync.Mutex // the binding lists into one static array

func enumerate() ([]avfoundation.Device, error) {
	if !bool(C.pqMacSupported()) {
		return nil, fmt.Errorf("%w: cameras need macOS 14 or later", ErrMissing)
	}
	enumerating.Lock()
	defer enumerating.Unlock()
	return avfoundation.Devices(avfoundation.Video)
}

// Open starts the camera with that id from Devices. The empty id means the first.
// On first use macOS asks for permission, and Next waits for the answer.
func Open(id string) (Source, error) {
	cameras, err := enumerate()
	if err != nil {
		return nil, err
	}
	i := slices.IndexFunc(cameras, func(cam avfoundation.Device) bool { return id == "" || cam.UID == id })
	if i < 0 {
		return nil, errNoSuchCamera(id)
	}
	if _, err := access(); err != nil {
		return nil, err
	}
	return startStream(func(ctx context.Context, box *mailbox) error {
		if err := awaitAccess(ctx); err != nil {
			return err
		}
		return capture(ctx, box, cameras[i])
	}), nil
}

func access() (allowed bool, err error) {
	switch C.pqMacAccess() {
	case C.PQMacAllowed:
		return true, nil
	case C.PQMacUnasked:
		return false, nil
	case C.PQMacUndeclared:
		return false, fmt.Errorf("%w: add NSCameraUsageDescription to this app's Info.plist", ErrRefused)
	}
	return false, fmt.Errorf("%w: in System Settings, Privacy & Security, Camera, allow this app or its terminal",
		ErrRefused)
}

var askForAccess = sync.OnceFunc(func() { C.pqMacAskForAccess() })

func awaitAccess(ctx context.Context) error {
	for ctx.Err() == nil {
		if allowed, err := access(); allowed || err != nil {
			return err
		}
		askForAccess()
		time.Sleep(100 * time.Millisecond)
	}
	return errClosed
}

func capture(ctx context.Context, box *mailbox, cam avfoundation.Device) error {
	session, err := avfoundation.NewSession(cam)
	if err != nil {
		return fmt.Errorf("the camera did not open (%w): plug it in again", err)
	}
	defer session.Close()

	// AVFoundation converts any format to NV12, the only one whose padding the binding strips.
	var offered []mode
	for _, p := range session.Properties() {
		offered = append(offered, mode{width: p.Width, height: p.Height})
	}
	size := mode{width: wantWidth, height: wantHeight}
	if len(offered) > 0 {
		size = bestMode(offered)
	}

	// The binding's medium preset would capture few pixels and scale them up. A
	// format that is locked before the session starts overrides the preset.
	uid := C.CString(cam.UID)
	defer C.free(unsafe.Pointer(uid))
	if held := C.pqMacHoldFormat(uid, C.int(size.width), C.int(size.height)); held != nil {
		defer C.pqMacReleaseFormat(held)
	}
	frames, err := session.Open(prop.Media{
		Video: prop.Video{Width: size.width, Height: size.height, FrameFormat: frame.FormatNV12},
	})
	if err != nil {
		return fmt.Errorf("%w: close that program (%w)", ErrBusy, err)
	}
	defer closeFrames(frames)

	return pump(ctx, box, func() error {
		wait, cancel := context.WithTimeout(ctx, time.Second)
		defer cancel()
		nv12, _, err := frames.ReadContext(wait)
		if errors.Is(err, context.DeadlineExceeded) {
			return nil
		}
		if err == nil && len(nv12) == size.width*size.height*3/2 {
			box.put(size.width, size.height, func(dst *image.Gray) bool { return copyLuma(dst, nv12, size.width, 1) })
		}
		return err
	})
}

// closeFrames keeps reading while the session stops, because the binding's
// callback blocks until its frame is taken.
func closeFrames(frames *avfoundation.ReadCloser) {
	go func() {
		for {
			if _, _, err := frames.Read(); err != nil {
				return
			}
		}
	}()
	frames.Close()
}
