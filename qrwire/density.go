package qrwire

import (
	"math"
	"slices"
	"time"
)

const refresh = time.Second / 60

// A density is a stretch of walls for one kind of camera.
type density struct {
	across int // modules that the camera must tell apart across a 16:9 picture
	down   int // or, for a camera that the room fills whatever its size, modules along its shorter side
	// largest is a QR version. A larger code is torn more often, and needs more of a camera's pixels a module.
	largest int
	hold    time.Duration
	white   uint8
	walls   int
}

var (
	sharpCamera   = density{across: finestAcross, largest: largestVersion, hold: 2 * refresh}
	usualCamera   = density{across: 640, largest: 17, hold: 2 * refresh}
	blurredCamera = density{across: 384, largest: largestVersion, hold: 3 * refresh}
	webcam        = density{across: 200, largest: largestVersion, hold: 4 * refresh}
	dazzledCamera = density{down: 89, largest: largestVersion, hold: 4 * refresh}
	poorCamera    = density{across: 137, largest: 13, hold: 4 * refresh}
)

func (d density) run(walls int, white uint8) density {
	d.walls, d.white = walls, white
	return d
}

// The cycles repeat for ever, since the sender cannot know the camera. What is read at one density counts at all.
//
// A full white dazzles a poor camera, so its walls are dimmed. White moves by one of the whites, and then stays for
// whiteHold. Now and then a stretch takes an odd count of refreshes, so that a camera does not meet every change
// of wall in the same rows.
var (
	// A good camera takes a short bulk or any message in a few walls, so poor ones can have half of the time.
	shortCycle, messageCycle = dimCycle(6), dimCycle(12)
	// longCycle is for speed, in stretches that keep a phone's waits short.
	longCycle = []density{
		usualCamera.run(28, 255), sharpCamera.run(12, 255), blurredCamera.run(3, 255),
		usualCamera.run(28, 255), sharpCamera.run(16, 255), webcam.run(3, 255),
		usualCamera.run(28, 255), sharpCamera.run(12, 255), blurredCamera.run(3, 255),
		usualCamera.run(20, 255), sharpCamera.run(16, 255), poorCamera.run(4, 200), usualCamera.run(8, 200),
	}
)

// dimCycle shows a dazzled camera so many walls at a time.
func dimCycle(walls int) []density {
	return slices.Concat(
		[]density{usualCamera.run(20, 255), poorCamera.run(6, 200), oddWall(200)},
		slices.Repeat([]density{usualCamera.run(4, 160), dazzledCamera.run(walls, 160)}, 4),
		[]density{usualCamera.run(4, 160), poorCamera.run(6, 160), usualCamera.run(12, 200)},
	)
}

// scale is the pixels a module that the density asks for.
func (d density) scale(room Room) int {
	if d.down > 0 {
		return max(1, min(room.Width, room.Height)/d.down)
	}
	// A small window is not always held closer, so its modules are no smaller than a monitor's.
	width := max(room.Width, room.Height*16/9, room.Finest*finestAcross)
	return max(1, int(math.Round(float64(width)/float64(d.across))))
}

// oddWall moves the changes of wall by one refresh, and keeps the grid.
func oddWall(white uint8) density {
	d := usualCamera.run(1, white)
	d.hold += refresh
	return d
}

// cycleFor takes the length of the bulks.
func cycleFor(length int) []density {
	switch {
	case length == 0:
		return messageCycle
	case length <= wholeMonitor:
		return shortCycle
	}
	return longCycle
}
