package scan

// Advice says why a frame could not be read.
type Advice int

// What the user can change.
const (
	None Advice = iota
	TooFar
	TooNear
	TooBright
	TooDark
)

// String tells the user what to do. It is empty for None.
func (a Advice) String() string {
	switch a {
	case TooFar:
		return "Too far: move the code closer to the camera."
	case TooNear:
		return "Too near: move the code back a little."
	case TooBright:
		return "Too bright: dim the screen, or tilt it away from the light."
	case TooDark:
		return "Too dark: brighten the screen, and check that nothing covers the lens."
	}
	return ""
}

// Limits past which the user is advised, in gray levels and pixels.
const (
	saturated = 240
	dim       = 60
	tinyPitch = 2.2
)

// adviseOnCode explains why a code that was found could not be read.
func adviseOnCode(frame *plane, c *code) Advice {
	slack := c.pitch()
	for _, corner := range c.outline {
		if min(corner.x, corner.y) < -slack || corner.x > float32(frame.width)+slack ||
			corner.y > float32(frame.height)+slack {
			return TooNear
		}
	}
	f := &c.finders[topLeft]
	side := c.outline[1].minus(c.outline[0]).length()
	dark, light := f.levels()
	switch blurred := f.leak > 0.17; {
	case light > saturated && (c.washed || dark > 150):
		return TooBright
	case light < dim:
		return TooDark
	case blurred && side > 0.5*float32(min(frame.width, frame.height)):
		return TooNear // for a lens with a fixed focus
	case blurred || c.pitch() < tinyPitch:
		return TooFar
	}
	return None
}

// adviseOnScene explains why no code was found, from the light and from the best lone finder.
func adviseOnScene(frame *plane, strays []finder) Advice {
	const side = 32
	var lit, blown, flickers int
	for j := range side {
		row, wasBlown := frame.row(j*frame.height/side), false
		for i := range side {
			gray := row[i*frame.width/side]
			if gray >= dim {
				lit++
			}
			if gray > saturated {
				blown++
			}
			if i > 0 && wasBlown != (gray > saturated) {
				flickers++
			}
			wasBlown = gray > saturated
		}
	}
	var pitch float32
	if len(strays) > 0 && strays[0].flaw < plainFinder {
		pitch = strays[0].pitch()
	}
	switch {
	case 53*pitch > float32(min(frame.width, frame.height)): // a version 9 code would not fit
		return TooNear
	case lit < side*side/200:
		return TooDark
	case pitch == 0 && blown > side*side/25 && 5*flickers > 2*blown:
		return TooBright // a washed-out code is speckled, and a window or a lamp is not
	case pitch > 0 && pitch < tinyPitch:
		return TooFar
	}
	return None
}
