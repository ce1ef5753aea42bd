package qrwire

import "time"

// Leg is the direction a message travels, which decides how dense and fast its frames are.
type Leg uint8

const (
	// ToPhone is from a monitor to a phone's camera.
	ToPhone Leg = iota
	// ToWebcam is from a phone's screen to a fixed-focus webcam: the weak leg.
	ToWebcam
)

// A stage is one way to show a message. A leg's stages repeat for ever.
type stage struct {
	capacity int // most message bytes in a frame
	level    Level
	white    uint8
	stay     time.Duration // how long a message that fits one frame is shown
}

const (
	// wholeHold is how soon a renewed message replaces a single frame.
	wholeHold = 100 * time.Millisecond
	// partHold spans two frames of a 30 fps camera, so one of them is not a blend.
	partHold = 67 * time.Millisecond
)

var schedules = map[Leg][]stage{
	ToPhone: {
		{capacity: 840, level: LevelL, white: 255, stay: 600 * time.Millisecond},
		{capacity: 400, level: LevelL, white: 255, stay: 400 * time.Millisecond},
		{capacity: 840, level: LevelL, white: 180, stay: 400 * time.Millisecond},
		{capacity: 170, level: LevelL, white: 180, stay: 400 * time.Millisecond},
	},
	ToWebcam: {
		{capacity: 260, level: LevelM, white: 255, stay: 300 * time.Millisecond},
		{capacity: 71, level: LevelM, white: 180},
		{capacity: 260, level: LevelM, white: 140, stay: 200 * time.Millisecond},
		{capacity: 40, level: LevelL, white: 140},
	},
}
