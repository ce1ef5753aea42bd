package scan

// sketch is a few pixels by which to know a finder's twin, from up to half a module off its centre,
// and though perspective has changed its size a little.
// Shades are compared as if the code were not inverted.
type sketch struct {
	plane        *plane
	invert       byte
	lightestCore int // at its centre
	lightestRim  int // of the core
	leastRise    int // from the core to the light ring, most of which blur may have taken
	rim          [4]fixedPoint
	ring         [len(ringPlaces)][2]fixedPoint // the ring is at one or the other
}

// ringPlaces are on the light ring, in modules.
var ringPlaces = [...]point{
	{2, 0}, {-2, 0}, {0, 2}, {0, -2}, {2, 1}, {-2, -1}, {1, -2}, {-1, 2}, {2, 2}, {-2, -2}, {2, -2}, {-2, 2},
}

func newSketch(p *plane, f *finder) sketch {
	s, a := sketch{plane: p}, f.scaled(p.scale)
	if f.ink < 0 {
		s.invert = 0xff
	}
	// Blur lightens the rim, and leaves of the ring only a ridge.
	blur := min(f.leak/0.2, 1)
	own := float32(s.gray(a.centre.fixed()))
	s.lightestCore = int(own + (0.3+0.1*blur)*f.contrast)
	s.lightestRim = int(own + (0.55+0.3*blur)*f.contrast)
	s.leastRise = int((0.27 - 0.12*blur) * f.contrast)
	for i := range s.rim {
		s.rim[i] = a.turned(i).step(0.55, 0.55).fixed()
	}
	for i, on := range ringPlaces {
		step := a.step(on.x, on.y)
		s.ring[i] = [2]fixedPoint{step.times(0.77 + 0.23*blur).fixed(), step.times(1.14 + 0.06*blur).fixed()}
	}
	return s
}

// gray is -1 outside the plane.
func (s *sketch) gray(at fixedPoint) int {
	p, x, y := s.plane, at.x>>fixedBits, at.y>>fixedBits
	if uint(x) >= uint(p.width) || uint(y) >= uint(p.height) {
		return -1
	}
	return int(p.pix[y*p.stride+x] ^ s.invert)
}

func (s *sketch) coreAt(at fixedPoint, core int) bool {
	rim := func(i int) int { return s.lightestRim - s.gray(at.plus(s.rim[i])) }
	// Each term is negative if its test fails: one branch is much cheaper than many.
	return core|(s.lightestCore-core)|rim(0)|rim(2) >= 0 && rim(1)|rim(3) >= 0
}

func (s *sketch) ringAt(at fixedPoint, core int) bool {
	for i := range s.ring {
		if max(s.gray(at.plus(s.ring[i][0])), s.gray(at.plus(s.ring[i][1]))) < core+s.leastRise {
			return false
		}
	}
	return true
}
