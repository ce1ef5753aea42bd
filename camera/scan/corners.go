package scan

import "github.com/pulse-qr/pulse-qr/camera/scan/internal/symbol"

// The corners of a code that hold a finder.
const (
	topLeft = iota
	topRight
	bottomLeft
)

// corners is the finders of one code, their axes turned to the code's. At most
// one is only a guess.
type corners struct {
	finders [3]finder
	guessed int // a corner, or noGuess
}

const noGuess = -1

// flaw is the mean of the finders' flaws.
func (c *corners) flaw() (mean float32) {
	for corner, f := range c.finders {
		if corner == c.guessed {
			f.flaw = 1.5
		}
		mean += f.flaw / 3
	}
	return mean
}

func (c *corners) leak() float32 {
	return (c.finders[topLeft].leak + c.finders[topRight].leak + c.finders[bottomLeft].leak) / 3
}

// pitch is the size of the smallest modules, in pixels.
func (c *corners) pitch() float32 {
	return min(c.finders[topLeft].pitch(), c.finders[topRight].pitch(), c.finders[bottomLeft].pitch())
}

// same reports whether the other has the same finders.
func (c *corners) same(other corners) bool {
	for corner, f := range c.finders {
		o := &other.finders[corner]
		if f.modulesTo(o.centre).squaredLength() > 1 || abs(o.pitch()/f.pitch()-1) > 0.08 {
			return false
		}
	}
	return true
}

// modulesBetween counts modules from one finder's centre to another's. The
// geometric mean of the two views is exact under perspective.
func modulesBetween(a, b *finder) float32 {
	return sqrt(a.modulesTo(b.centre).length() * b.modulesTo(a.centre).length())
}

// centreOf is the module at the middle of a corner's finder.
func centreOf(corner, version int) point {
	far := float32(symbol.Size(version) - 4)
	return [...]point{{3, 3}, {far, 3}, {3, far}}[corner]
}

// equations ties a homography to the finders. Their shapes hint at the perspective.
func (c *corners) equations(version int) (m leastSquares) {
	for corner, f := range c.finders {
		centre := centreOf(corner, version)
		if corner == c.guessed {
			m.match(centre, f.centre, 0.002)
			continue
		}
		for _, d := range [...]point{{-2, -2}, {2, -2}, {2, 2}, {-2, 2}} {
			m.match(centre.plus(d), f.at(d.x, d.y), 0.5)
		}
	}
	return m
}

// roughVersion is what the finders' spacing suggests.
func (c *corners) roughVersion() float32 {
	f := &c.finders
	right, down := modulesBetween(&f[topLeft], &f[topRight]), modulesBetween(&f[topLeft], &f[bottomLeft])
	return ((right+down)/2 - 10) / 4
}

// lookAlike reports whether poor finders also lack the format word that lies beside true ones.
func (c *corners) lookAlike(p *plane) bool {
	if c.flaw() < plainFinder {
		return false
	}
	needed := 0.68 - c.leak()
	if c.guessed != noGuess {
		needed += 0.1 // fewer modules match more easily
	}
	return needed > symbol.FormatMatch(func(x, y int) int32 {
		corner := topLeft
		if x > 8 {
			corner = topRight
		} else if y > 8 {
			corner = bottomLeft
		}
		if corner == c.guessed {
			return 0
		}
		f, from := &c.finders[corner], point{float32(x), float32(y)}.minus(centreOf(corner, 1))
		dark, light := f.levels()
		gray := p.gray(f.at(from.x, from.y).times(p.scale))
		return int32(f.ink * (dark + light - 2*gray) / f.contrast * symbol.Sure)
	})
}
