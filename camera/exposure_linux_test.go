//go:build !android

package camera

import (
	"image"
	"maps"
	"math"
	"math/rand/v2"
	"testing"

	"github.com/blackjack/webcam"
	"golang.org/x/sys/unix"
)

// usbControls behaves as a USB camera's controls do.
type usbControls map[webcam.ControlID]int32

func (c usbControls) GetControls() map[webcam.ControlID]webcam.Control {
	return map[webcam.ControlID]webcam.Control{controlExposureTime: {Min: 3, Max: 2047}}
}

func (c usbControls) GetControl(id webcam.ControlID) (int32, error) { return c[id], nil }

func (c usbControls) SetControl(id webcam.ControlID, value int32) error {
	if id == controlExposureTime && c[controlExposureMode] != exposureManual {
		return unix.EACCES
	}
	c[id] = value
	return nil
}

func TestShutterLeavesTheCameraAsItWas(t *testing.T) {
	own := usbControls{controlExposureMode: exposureAperturePriority, controlExposureTime: 156}
	cam := maps.Clone(own)
	s := takeShutter(cam)
	s.set(2)
	if cam[controlExposureMode] != exposureManual || cam[controlExposureTime] != exposureTimes[1] {
		t.Fatalf("lowered to %v", cam)
	}
	killed := maps.Clone(cam)
	s.restore()
	if !maps.Equal(cam, own) {
		t.Errorf("restored to %v", cam)
	}
	if !takeShutter(killed).adjustable || killed[controlExposureMode] != exposureAperturePriority {
		t.Errorf("after a killed run: %v", killed)
	}
	if takeShutter(usbControls{controlExposureMode: exposureManual, controlExposureTime: 300}).adjustable {
		t.Error("would override the user's manual exposure")
	}
}

// room simulates a webcam that meters for a dim room. Light is on a scale where
// 1 saturates the sensor at the camera's own exposure.
type room struct {
	lamp, screen float64
	governor     exposureGovernor
	levels       []int // as set, by frame; each shows two frames later
	frame        *image.Gray
}

// gainAt compares a level with the thirtieth of a second that a webcam chooses in a dim room.
func gainAt(level int) float64 {
	if level == 0 {
		return 1
	}
	return float64(exposureTimes[level-1]) / 333
}

var screenArea = image.Rect(60, 20, 140, 100)

func (r *room) light(x, y int) float64 {
	switch p := image.Pt(x, y); {
	case r.screen > 0 && p.In(screenArea):
		// Blur and bloom leave a quarter of the white in the dark modules.
		if rand.NewPCG(uint64(x/4), uint64(y/4)).Uint64()&1 == 0 {
			return r.screen / 4
		}
		return r.screen
	case r.lamp > 0 && p.In(image.Rect(0, 0, 50, 50)):
		return r.lamp
	}
	return 0.1 + 0.1*float64((x/24+y/24)%2)
}

// run plays some frames, and returns how many were darkened.
func (r *room) run(frames int) (darkened int) {
	if r.frame == nil {
		r.frame, r.levels = image.NewGray(image.Rect(0, 0, 160, 120)), []int{0, 0}
		r.governor.set = func(level int) { r.levels[len(r.levels)-1] = level }
	}
	for range frames {
		gain := gainAt(r.levels[len(r.levels)-2])
		if gain < 1 {
			darkened++
		}
		for y := 0; y < 120; y += 8 { // the rows that are measured
			for x := range 160 {
				r.frame.Pix[y*160+x] = byte(255 * math.Sqrt(min(1, gain*r.light(x, y))))
			}
		}
		r.levels = append(r.levels, r.levels[len(r.levels)-1])
		r.governor.observe(r.frame)
	}
	return darkened
}

// contrast is the span from the code's darkest to its lightest.
func (r *room) contrast() int {
	darkest, lightest := 255, 0
	for _, shade := range r.frame.Pix[48*160:][screenArea.Min.X:screenArea.Max.X] {
		darkest, lightest = min(darkest, int(shade)), max(lightest, int(shade))
	}
	return lightest - darkest
}

func TestGovernorRescuesABurntOutScreenAndThenLetsGo(t *testing.T) {
	for _, lamp := range []float64{0, 100} {
		for _, screen := range []float64{4, 10, 30} {
			r := room{lamp: lamp}
			r.run(120)
			r.screen = screen
			r.run(2)
			if r.contrast() != 0 {
				t.Fatal("the screen is not burnt out to begin with")
			}
			r.run(30)
			if r.contrast() < 70 {
				t.Errorf("lamp %v, screen %v: contrast %d after a second", lamp, screen, r.contrast())
			}
			r.screen = 0
			r.run(5)
			if r.run(200) > 0 {
				t.Errorf("lamp %v, screen %v: still dark after the screen has gone", lamp, screen)
			}
		}
	}
}

func TestGovernorDoesNotBlindTheCamera(t *testing.T) {
	const oneTrial = darkestLevel * settleFrames
	for name, c := range map[string]struct {
		room room
		most int
	}{
		"dim room":               {room{}, 0},
		"lamp":                   {room{lamp: 100}, oneTrial},
		"dim screen":             {room{screen: 0.5}, 0},
		"dim screen and lamp":    {room{screen: 0.5, lamp: 100}, oneTrial},
		"bright readable screen": {room{screen: 1.2}, oneTrial},
	} {
		if darkened := c.room.run(900); darkened > c.most {
			t.Errorf("%s: %d frames darkened, want at most %d", name, darkened, c.most)
		}
	}
}
