//go:build (linux && !android) || (cgo && windows)

package camera

import (
	"cmp"
	"context"
	"errors"
	"image"
	"time"
)

// Open starts the camera with that id from Devices. On Linux, any path such as
// /dev/video0 is an id too. The empty id means the best one that gives frames.
func Open(id string) (Source, error) {
	if id != "" {
		return openDevice(id)
	}
	devices, err := Devices()
	if err != nil {
		return nil, err
	}
	return firstWorking(devices, openDevice)
}

// fallback goes down a list of cameras until one gives a frame, and then stays with it.
type fallback struct {
	Source
	untried []Device
	open    func(id string) (Source, error)
	failure error // the best camera's, which is the one worth mending
}

func firstWorking(devices []Device, open func(id string) (Source, error)) (Source, error) {
	f := &fallback{untried: devices, open: open}
	if !f.openNext() {
		return nil, cmp.Or(f.failure, errNoSuchCamera(""))
	}
	return f, nil
}

func (f *fallback) openNext() bool {
	for len(f.untried) > 0 {
		source, err := f.open(f.untried[0].ID)
		f.untried = f.untried[1:]
		if err == nil {
			f.Source = source
			return true
		}
		f.failure = cmp.Or(f.failure, err)
	}
	return false
}

func (f *fallback) Next(ctx context.Context) (*image.Gray, error) {
	for {
		frame, err := f.Source.Next(ctx)
		if err == nil {
			f.untried, f.failure = nil, nil
		}
		if err == nil || ctx.Err() != nil || errors.Is(err, errClosed) {
			return frame, err
		}
		f.failure = cmp.Or(f.failure, err)
		_ = f.Close() // first, as two cameras may share a port's bandwidth
		if !f.openNext() {
			return nil, f.failure
		}
	}
}

// Pace implements [Pace].
func (f *fallback) Pace(interval time.Duration) { Pace(f.Source, interval) }
