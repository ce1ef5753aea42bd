//go:build !linux && !ios && !(cgo && (darwin || windows))

package camera

import "fmt"

var errNoDriver = fmt.Errorf("%w: this build has no camera driver; on macOS and Windows, build it with CGO_ENABLED=1",
	ErrMissing)

// Devices fails, as this build has no camera driver.
func Devices() ([]Device, error) { return nil, errNoDriver }

// Open fails, as this build has no camera driver.
func Open(string) (Source, error) { return nil, errNoDriver }
