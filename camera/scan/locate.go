package scan

import (
	"cmp"
	"slices"

	"github.com/pulse-qr/pulse-qr/camera/scan/internal/symbol"
)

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

// candidate is a version that a code might be.
type candidate struct {
	version  int
	evidence float32 // from the timing and version modules: 1 at best, 0 for chance
	rank     float32
}

// locator works out where a code's modules are, given its finders.
type locator struct {
	matcher
	candidates []candidate
	anchors    []anchor
}

// anchor is a pattern's centre, in the code and in the frame.
type anchor struct{ module, pixel point }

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
		gray := func(x, y int) float32 {
			if corner == bottomLeft {
				x, y = y, x
			}
			return c.finders[corner].ink * p.gray(h.at(point{float32(x), float32(y)}).times(p.scale))
		}
		before, here := gray(7, 6), gray(8, 6)
		for x, sign := 8, float32(1); x < symbol.Size(version)-8; x, sign = x+1, -sign {
			after := gray(x+1, 6)
			timing.add(sign * (before + after - 2*here))
			before, here = here, after
		}
		if version < 7 {
			continue
		}
		var grays [18]float32
		var darks [18]bool
		for bit := range grays {
			x, y, dark := symbol.VersionModule(version, bit)
			grays[bit], darks[bit] = gray(x, y), dark
			for _, other := range [2]int{bit - 3, bit - 1} {
				if other < 0 || other == bit-1 && bit%3 == 0 || darks[other] == dark {
					continue
				} else if dark {
					spelt.add(grays[other] - grays[bit])
				} else {
					spelt.add(grays[bit] - grays[other])
				}
			}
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

// place lays a mesh over the code. It finds the alignment patterns outwards
// from the top left, so that each is predicted by those before it.
func (l *locator) place(m *mesh, p *plane, c *corners, layout *symbol.Layout) {
	equations := c.equations(layout.Version)
	h := equations.homography()
	l.anchors = l.anchors[:0]
	var leak float32
	for corner, f := range c.finders {
		if corner != c.guessed {
			l.anchors = append(l.anchors, anchor{centreOf(corner, layout.Version), f.centre})
		}
		leak += f.leak / 3
	}
	t := newTemplate(alignmentRings, leak, c.finders[topLeft].ink)
	last, reach := len(layout.Alignment)-1, 3
	if last == 1 {
		reach = 7
	}
	for diagonal := 1; diagonal <= 2*last; diagonal++ {
		before := len(l.anchors)
		for i := max(0, diagonal-last); i <= min(diagonal, last); i++ {
			if diagonal == last && (i == 0 || i == last) {
				continue // a finder is there
			}
			module := point{float32(layout.Alignment[i]), float32(layout.Alignment[diagonal-i])}
			guess := h.axesAt(module)
			guess.centre = guess.centre.plus(bend(l.bends(m, &h), module))
			if pixel, correlation := l.seek(p, &t, guess, reach); correlation > 0.6 {
				l.anchors = append(l.anchors, anchor{module, pixel})
				equations.match(module, pixel, 1)
			}
		}
		if len(l.anchors) > before {
			h = equations.homography()
		}
	}
	m.lay(layout, &h, l.bends(m, &h))
}

// bends returns how far each anchor lies from a homography.
func (l *locator) bends(m *mesh, h *homography) []anchor {
	m.bends = m.bends[:0]
	for _, a := range l.anchors {
		m.bends = append(m.bends, anchor{a.module, a.pixel.minus(h.at(a.module))})
	}
	return m.bends
}

// bend spreads the anchors' offsets to any module. A lens or a curled page causes them.
func bend(bends []anchor, module point) (offset point) {
	total := float32(0.05)
	for _, b := range bends {
		weight := 100 / (100 + b.module.minus(module).squaredLength())
		weight *= weight
		offset, total = offset.plus(b.pixel.times(weight)), total+weight
	}
	return offset.times(1 / total)
}
