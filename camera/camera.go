// Package camera gives gray frames from a device or from picture files.
//
// [Open] starts one of the cameras that [Devices] lists, and [Watch] makes a
// camera of a picture file or folder. Both return a [Source], whose Next skips to
// the newest frame, so a slow reader never falls behind. [ReadPicture] reads one file.
//
// Errors are fit to show to a user. After one, close the Source and open it again:
// that is how to recover from a busy or unplugged camera.
//
// Linux needs no cgo. On macOS and Windows a build without cgo has no devices, and says so.
package camera

import (
	"context"
	"errors"
	"image"
	"time"
)

// Source is an open camera.
type Source interface {
	// Next waits for a frame newer than the last one it returned, and returns
	// the newest. The frame is valid until the next call or Close. Any error
	// ends the source.
	Next(ctx context.Context) (*image.Gray, error)
	Close() error
}

// Pace asks a source for at most one frame in each interval, or for every frame again with 0.
// A device then spends nothing on decoding the others. It reports whether the source can do that.
func Pace(source Source, interval time.Duration) bool {
	paced, ok := source.(interface{ Pace(time.Duration) })
	if ok {
		paced.Pace(interval)
	}
	return ok
}

// Device is a camera that Open accepts.
type Device struct {
	ID   string
	Name string
}

// A phone's cameras go by these ids.
const (
	Back  = "back"
	Front = "front"
)

// Each failure a user can mend wraps one of these, in a message that names the fix.
var (
	ErrMissing   = errors.New("no camera found")
	ErrBusy      = errors.New("another program is using the camera")
	ErrRefused   = errors.New("access to the camera was refused")
	ErrUnplugged = errors.New("the camera was unplugged")
)
