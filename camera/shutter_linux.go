//go:build !android

package camera

import (
	"slices"

	"github.com/blackjack/webcam"
)

// From linux/v4l2-controls.h.
const (
	controlExposureMode webcam.ControlID = 0x009a0901
	controlExposureTime webcam.ControlID = 0x009a0902

	exposureAuto             = 0
	exposureManual           = 1
	exposureAperturePriority = 3 // what USB cameras call automatic
)

// exposureTimes are levels 1 and up, in units of 100 µs. Nobody would choose these
// very numbers, so finding one set means that an earlier run was killed.
var exposureTimes = [darkestLevel]int32{121, 49, 21, 9}

// controls is the part of a camera's interface that shutter uses.
type controls interface {
	GetControls() map[webcam.ControlID]webcam.Control
	GetControl(webcam.ControlID) (int32, error)
	SetControl(webcam.ControlID, int32) error
}

// shutter sets a camera's exposure, and puts it back: a camera keeps its settings
// after it is closed. A camera that refuses a setting goes on as it is.
type shutter struct {
	cam        controls
	adjustable bool
	limits     webcam.Control
	ownMode    int32
	ownTime    int32
	lowered    bool
}

// takeShutter leaves alone a camera that its user has set to manual exposure.
func takeShutter(cam controls) *shutter {
	s := &shutter{cam: cam}
	var found bool
	var modeErr, timeErr error
	s.limits, found = cam.GetControls()[controlExposureTime]
	s.ownMode, modeErr = cam.GetControl(controlExposureMode)
	s.ownTime, timeErr = cam.GetControl(controlExposureTime)
	if !found || modeErr != nil || timeErr != nil {
		return s
	}
	if s.ownMode == exposureManual && slices.Contains(exposureTimes[:], s.ownTime) {
		for _, automatic := range []int32{exposureAperturePriority, exposureAuto} {
			if cam.SetControl(controlExposureMode, automatic) == nil {
				s.ownMode = automatic
				break
			}
		}
	}
	s.adjustable = s.ownMode == exposureAuto || s.ownMode == exposureAperturePriority
	return s
}

// set goes to a level from 0, the camera's own exposure, to darkestLevel.
func (s *shutter) set(level int) {
	if level == 0 {
		s.restore()
		return
	}
	s.lowered = true
	_ = s.cam.SetControl(controlExposureMode, exposureManual)
	_ = s.cam.SetControl(controlExposureTime, min(max(exposureTimes[level-1], s.limits.Min), s.limits.Max))
}

func (s *shutter) restore() {
	if s.lowered {
		s.lowered = false
		_ = s.cam.SetControl(controlExposureTime, s.ownTime) // accepted only while manual
		_ = s.cam.SetControl(controlExposureMode, s.ownMode)
	}
}
