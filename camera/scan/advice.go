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
