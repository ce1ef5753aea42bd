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

// wholeHold is how soon a renewed message replaces a single frame.
const wholeHold = 100 * time.Millisecond

// A schedule is a leg's stages, which repeat for ever.
type schedule struct {
	// partHold covers a camera's frame interval, exposure and readout, so that
	// one capture of each part is not a blend of two.
	partHold time.Duration
	// coarsest is the most parts that a stage may cut a message into, unless the
	// first stage needs more. It bounds a run, and so the wait of a renewal.
	coarsest int
	stages   []stage
}

// A stage is one way to show a message.
type stage struct {
	capacity int // most message bytes in a part
	level    Level
	white    uint8
	least    time.Duration // it ends with the first run of frames to end after this long
	look     Look
	// between, if known, shows the whole message after each part. A camera that needs no parts then waits little.
	between Look
}

// Capacities that fill a QR version at level L.
const (
	version3  = 39
	version5  = 91
	version10 = 254
	version13 = 407
	version20 = 831 // also the most before go-qrcode jumps to version 27
)

// People take a moment to aim, so the stage that suits most cameras keeps coming back.
var schedules = map[Leg]*schedule{
	ToPhone: {partHold: 67 * time.Millisecond, coarsest: maxNeed, stages: []stage{
		{capacity: version20, white: 255, least: 2 * whiteHold},
		{capacity: version20, white: 200, least: whiteHold},
		{capacity: version13, white: 200, least: whiteHold},
		{capacity: version20, white: 255, least: 2 * whiteHold},
		{capacity: version20, white: 200, least: whiteHold},
		{capacity: version10, white: 160, least: whiteHold},
		{capacity: version20, white: 200, least: whiteHold},
	}},
	ToWebcam: {partHold: 100 * time.Millisecond, coarsest: 5, stages: search(0)},
}
