package optics

import (
	"bytes"
	"image"
	"testing"
	"time"
)

// ideal sees the screen square on, filling the frame, without a flaw.
var ideal = Profile{Width: 96, Height: 96, Fill: 1, Brightness: 1, Gamma: 1, Exposure: 10 * time.Millisecond}

func pattern(side int, levels ...uint8) *image.Gray {
	p := image.NewGray(image.Rect(0, 0, side, side))
	for i := range p.Pix {
		p.Pix[i] = levels[i%len(levels)]
	}
	return p
}

func shoot(p Profile, seed uint64, shown *image.Gray) *image.Gray {
	c := NewCamera(p, seed)
	c.Show(shown, 0)
	return c.Capture(time.Second)
}

func near(t *testing.T, what string, frame *image.Gray, x, y, want int) {
	t.Helper()
	if got := int(frame.GrayAt(x, y).Y); got < want-6 || got > want+6 {
		t.Errorf("%s: gray at %d,%d is %d, want about %d", what, x, y, got, want)
	}
}

func TestSeedDecidesEveryPixel(t *testing.T) {
	for _, p := range Profiles() {
		frame := func(seed uint64) []byte { return shoot(p, seed, pattern(9, 0, 255)).Pix }
		if first := frame(1); !bytes.Equal(first, frame(1)) || bytes.Equal(first, frame(2)) {
			t.Errorf("%s does not follow its seed", p.Name)
		}
	}
}

func TestPictureFillsTheScreen(t *testing.T) {
	for _, side := range []int{3, 5, 11} {
		frame := shoot(ideal, 1, pattern(side, 0, 255))
		for i := range side {
			near(t, "checkerboard", frame, (2*i+1)*48/side, 2, 255*(i%2))
		}
	}
}

func TestRollingShutterTearsAndBlends(t *testing.T) {
	p := ideal
	p.Readout = 30 * time.Millisecond
	c := NewCamera(p, 1)
	c.Show(pattern(1, 0), 0)
	c.Show(pattern(1, 255), time.Second)
	frame := c.Capture(time.Second + 20*time.Millisecond)
	near(t, "before the change", frame, 48, 10, 0)
	near(t, "during it", frame, 48, 47, 127)
	near(t, "after it", frame, 48, 85, 255)
}

func TestDimmingSavesThinInk(t *testing.T) {
	p := ideal
	p.Brightness, p.Defocus, p.Bloom, p.Gamma = 3, 1.5, 0.15, 2
	speck := func(white uint8) (paper, ink uint8) {
		shown := pattern(25, white)
		shown.Pix[12*25+12] = 0
		frame := shoot(p, 1, shown)
		return frame.GrayAt(20, 20).Y, frame.GrayAt(48, 48).Y
	}
	if paper, ink := speck(255); paper-ink > 5 {
		t.Errorf("at full white the speck still shows: %d on %d", ink, paper)
	}
	if paper, ink := speck(140); paper-ink < 50 {
		t.Errorf("dimmed, the speck does not show: %d on %d", ink, paper)
	}
}

func TestBlurAndCover(t *testing.T) {
	c := NewCamera(ideal, 1)
	c.Show(pattern(25, 0, 255), 0)
	c.Blur = 5
	near(t, "blurred", c.Capture(time.Second), 48, 48, 127)
	c.Covered = true
	near(t, "covered", c.Capture(time.Second), 48, 48, 0)
}
