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
	capacity int // most message bytes in a frame
	level    Level
	white    uint8
	holds    int // how many wholeHolds a message that fits one frame stays
}

// Capacities that fill a QR version at level L.
const (
	version3  = 40
	version5  = 92
	version10 = 255
	version13 = 408
	version20 = 832 // also the most before go-qrcode jumps to version 27
)

// Bloom, not density, is what most often defeats a webcam, and a white of 180
// gives half the light. People take a moment to aim, so the stage that suits
// most cameras keeps coming back.
var schedules = map[Leg]*schedule{
	ToPhone: {partHold: 67 * time.Millisecond, coarsest: maxNeed, stages: []stage{
		{version20, LevelL, 255, 8},
		{version20, LevelL, 190, 6},
		{version13, LevelL, 190, 4},
		{version20, LevelL, 255, 8},
		{version20, LevelL, 190, 6},
		{version10, LevelL, 150, 4},
	}},
	ToWebcam: {partHold: 100 * time.Millisecond, coarsest: 5, stages: []stage{
		{version10, LevelL, 180, 3},
		{version10, LevelL, 115, 2}, // an over-bright screen
		{version5, LevelL, 160, 2},  // blur or distance
		{version10, LevelM, 255, 2}, // a dim screen, or a spot of glare
		{version10, LevelL, 75, 2},  // a dazzling screen
		{version10, LevelL, 180, 2},
		{version3, LevelL, 130, 2}, // everything at once
	}},
}
