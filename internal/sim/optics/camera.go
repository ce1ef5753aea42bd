// Package optics simulates a camera that photographs a screen.
//
// Make a [Camera] from a [Profile] and a seed, [Camera.Show] it pictures, and
// [Camera.Capture] frames. Both take a time on any one clock, so a picture that
// changes during an exposure tears or blends as it does on a rolling shutter.
// The same profile, seed and calls give the same pixels.
//
// A picture has one pixel a module, with its quiet zone, and always fills the
// same screen: a coarser code has bigger modules. Light adds up linearly, so a
// picture with a dimmer white blooms and washes out less.
package optics

import (
	"image"
	"math"
	"math/rand/v2"
	"time"
)

// Camera is one camera and one screen. It is not safe for concurrent use.
type Camera struct {
	Blur    float64 // defocus on top of the profile's, in pixels
	Covered bool    // a finger on the lens

	profile  Profile
	random   *rand.Rand
	pose     pose
	screen   screen
	sensor   *sensor
	room     *room
	auto     *automatic
	frame    *image.Gray
	light    plane
	scratch  plane
	halo     plane
	haloWork plane
}

// NewCamera returns a camera that looks at a dark screen.
func NewCamera(profile Profile, seed uint64) *Camera {
	random := rand.New(rand.NewPCG(seed, 0x6f7074696373))
	c := &Camera{profile: profile, random: random, pose: newPose(profile, random)}
	c.sensor = newSensor(profile, random)
	c.room = newRoom(profile, random)
	c.auto = newAutomatic(profile, seed)
	c.frame = image.NewGray(image.Rect(0, 0, profile.Width, profile.Height))
	return c
}

// Show changes the screen's picture at the given time. Times must not go back.
// The picture is copied; nil turns the screen dark.
func (c *Camera) Show(picture *image.Gray, at time.Duration) {
	c.screen.show(picture, at, c.profile)
}

// Capture returns the frame whose last row finishes its exposure at the given
// time. The frame is valid until the next call.
func (c *Camera) Capture(at time.Duration) *image.Gray {
	if c.Covered {
		c.light.resize(c.frame.Rect)
		clear(c.light.pix)
		c.sensor.develop(c.frame, &c.light, c.random)
		return c.frame
	}
	defocus := math.Hypot(c.profile.Defocus, c.Blur+c.auto.hunt(at))
	view, area := c.pose.at(at), c.frame.Rect
	if !c.auto.active() {
		// Only the surroundings of the screen change, so only they are rendered.
		copy(c.frame.Pix, c.room.backdrop(c.sensor, c.Blur, c.random).Pix)
		area = view.bounds(3*defocus + 2*haloCell).Intersect(area)
	}
	if area.Empty() {
		return c.frame
	}
	c.light.resize(area)
	c.paint(view, at)
	smear := view.shift.minus(c.pose.at(at - c.profile.Exposure).shift)
	c.light.smear(smear, &c.scratch)
	c.light.blur(defocus, &c.scratch)
	c.light.bloom(c.profile.Bloom, &c.halo, &c.haloWork)
	c.auto.expose(&c.light, at)
	c.sensor.develop(c.frame, &c.light, c.random)
	return c.frame
}

// paint fills c.light with the sharp scene: the screen in front of the room.
func (c *Camera) paint(view view, at time.Duration) {
	p, area := c.profile, c.light.area
	for y := area.Min.Y; y < area.Max.Y; y++ {
		row := c.light.row(y)
		copy(row, c.room.light.row(y)[area.Min.X:])
		end := at - p.Readout*time.Duration(p.Height-1-y)/time.Duration(p.Height)
		exposed := c.screen.during(end-p.Exposure, end)

		// The mapping is smooth, so it is exact every few pixels and straight between.
		const run = 8
		next := view.spotAt(area.Min.X, y)
		for x := 0; x < len(row); x += run {
			from := next
			next = view.spotAt(area.Min.X+x+run, y)
			c.paintRun(row[x:min(x+run, len(row))], from, from.stepTo(next, run), exposed)
		}
	}
}

func (c *Camera) paintRun(row []float32, at, step spot, exposed []exposure) {
	const bezel, bezelLight = 0.05, 0.01
	width, height, moire := float32(c.pose.width), float32(c.pose.side), float32(c.profile.Moire)
	for x := range row {
		switch {
		case at.u >= 0 && at.u < 1 && at.v >= 0 && at.v < 1:
			var light float32
			for _, e := range exposed {
				light += e.share * e.picture.lightAt(at.u, at.v, width, height)
			}
			if moire > 0 {
				light *= 1 - moire*c.pose.beat(at.u, at.v)
			}
			row[x] = light + at.glare
		case at.u > -bezel && at.u < 1+bezel && at.v > -bezel && at.v < 1+bezel:
			row[x] = bezelLight + at.glare
		}
		at = spot{at.u + step.u, at.v + step.v, at.glare + step.glare}
	}
}
