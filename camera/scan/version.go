package scan

import (
	"cmp"
	"slices"

	"github.com/pulse-qr/pulse-qr/camera/scan/internal/symbol"
)

// candidate is a version that a code might be.
type candidate struct {
	version  int
	evidence float32 // from the timing and version modules: 1 at best, 0 for chance
	rank     float32
}

// significance is the evidence in standard deviations of chance.
func (c candidate) significance() float32 {
	timingModules := 2 * (symbol.Size(c.version) - 16)
	return c.evidence * sqrt(float32(timingModules))
}

// evident reports whether chance can hardly explain the evidence.
func (c candidate) evident() bool { return c.evidence > 0.7 || c.significance() > 4 }

// versions returns the versions near the rough one, likeliest first.
func (l *locator) versions(p *plane, c *corners) []candidate {
	rough := c.roughVersion()
	doubt := 0.9 + rough/8
	l.candidates = l.candidates[:0]
	for v := max(1, int(rough-doubt+1)); v <= min(symbol.MaxVersion, int(rough+doubt)); v++ {
		evidence, off := c.evidence(p, v), (float32(v)-rough)/doubt
		l.candidates = append(l.candidates, candidate{v, evidence, evidence - 0.25*off*off})
	}
	slices.SortFunc(l.candidates, func(a, b candidate) int { return cmp.Compare(b.rank, a.rank) })
	return l.candidates
}

// evidence compares neighbouring modules whose colours a version would make
// differ: along the timing lines, and in the version blocks.
func (c *corners) evidence(p *plane, version int) float32 {
	equations := c.equations(version)
	h := equations.homography()
	var timing, spelt agreement
	for _, corner := range [2]int{topRight, bottomLeft} {
		if corner == c.guessed {
			continue
		}
		f, centre := &c.finders[corner], centreOf(corner, version)
		module := func(x, y int) point {
			if corner == bottomLeft {
				x, y = y, x
			}
			return point{float32(x), float32(y)}
		}
		timing.addTimingLine(version, func(x, y int) float32 {
			return f.ink * p.gray(h.at(module(x, y)).times(p.scale))
		})
		if version >= 7 {
			// The block is next to the finder, so the finder's own axes locate it even on a bent
			// code.
			spelt.addVersionBlock(version, func(x, y int) float32 {
				from := module(x, y).minus(centre)
				return f.ink * p.gray(f.at(from.x, from.y).times(p.scale))
			})
		}
	}
	if version < 7 {
		return timing.share()
	}
	return (timing.share() + spelt.share()) / 2
}

// agreement sums differences that should all be positive.
type agreement struct{ signed, total float32 }

func (a *agreement) add(difference float32) {
	a.signed += difference
	a.total += abs(difference)
}

func (a *agreement) share() float32 { return a.signed / (a.total + 1) }

// addTimingLine compares each of the line's modules with the two beside it.
func (a *agreement) addTimingLine(version int, gray func(x, y int) float32) {
	before, here := gray(7, 6), gray(8, 6)
	for x, sign := 8, float32(1); x < symbol.Size(version)-8; x, sign = x+1, -sign {
		after := gray(x+1, 6)
		a.add(sign * (before + after - 2*here))
		before, here = here, after
	}
}

// addVersionBlock compares each of the block's modules with those above and to the left.
func (a *agreement) addVersionBlock(version int, gray func(x, y int) float32) {
	var grays, signs [18]float32
	for bit := range grays {
		x, y, dark := symbol.VersionModule(version, bit)
		grays[bit], signs[bit] = gray(x, y), 0.5
		if dark {
			signs[bit] = -0.5
		}
		if bit >= 3 {
			a.add((signs[bit] - signs[bit-3]) * (grays[bit] - grays[bit-3]))
		}
		if bit%3 > 0 {
			a.add((signs[bit] - signs[bit-1]) * (grays[bit] - grays[bit-1]))
		}
	}
}
