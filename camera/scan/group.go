package scan

import (
	"cmp"
	"slices"
)

// Bounds on the modules between two finders of one code, with room for error.
const (
	nearestFinder  = 12
	farthestFinder = 195
)

// link says that another finder lies along one of a finder's axes.
type link struct {
	other      int
	turn, back int // quarter turns that point each one's across at the other
	modules    float32
	cost       float32
	timing     [2]float32 // how plainly a timing line joins them, on the link's right and on its left
}

// heading returns the quarter turns that point across nearest to a place, and the slope that is left.
func (a axes) heading(to point) (turn int, slope float32) {
	m := a.modulesTo(to)
	if abs(m.y) > abs(m.x) {
		m, turn = point{m.y, -m.x}, 1
	}
	if m.x < 0 {
		turn += 2
	}
	return turn, abs(m.y / m.x)
}

func alike(a, b *finder) bool {
	ratio := a.across.cross(a.down) / b.across.cross(b.down)
	return a.ink == b.ink && ratio < 7 && ratio > 1.0/7
}

// unlikeness is 0 for two finders of one size, contrast and sharpness.
func unlikeness(a, b *finder) float32 {
	differ := func(x, y float32) float32 { return abs(x-y) / (x + y) }
	return differ(a.pitch(), b.pitch()) + differ(a.contrast, b.contrast)/2 + 2*abs(a.leak-b.leak)
}

func linkTo(finders []finder, from, to int) (l link, ok bool) {
	a, b := &finders[from], &finders[to]
	if from == to || b.claimed || !alike(a, b) {
		return l, false
	}
	turn, slope := a.heading(b.centre)
	if slope > 0.3 {
		return l, false
	}
	back, backSlope := b.heading(a.centre)
	l = link{other: to, turn: turn, back: back, modules: modulesBetween(a, b)}
	l.cost = slope + backSlope + b.flaw + unlikeness(a, b) + l.modules/300
	return l, backSlope < 0.3 && l.modules > nearestFinder && l.modules < farthestFinder
}

// trio is a finder with links along two adjacent axes.
type trio struct {
	corner      int
	right, down link
	cost        float32
	timing      float32 // how plainly both timing lines show, up to 1
}

// rank orders trios. In a wall, finders of neighbouring codes line up as well as one code's and
// are nearer, so only the timing lines tell them apart.
func (t trio) rank() float32 { return t.cost - 3*t.timing }

func (l link) rank() float32 { return l.cost - 1.5*max(l.timing[0], l.timing[1]) }

// measureTiming looks at both ends of both places where a timing line could join two finders.
// The ends can be found without knowing the version.
func (l *link) measureTiming(frame *pyramid, a, b *finder) {
	p := frame.forPitch(min(a.pitch(), b.pitch()))
	ends := [2]axes{a.turned(l.turn).scaled(p.scale), b.turned(l.back).scaled(p.scale)}
	for side, aside := range [2]float32{3, -3} {
		l.timing[side] = min(timingFrom(p, ends[0], aside, a.ink), timingFrom(p, ends[1], -aside, a.ink))
	}
}

// timingFrom is how well seven modules alternate, across from a finder and to one side: 1 at best.
func timingFrom(p *plane, a axes, aside, ink float32) float32 {
	var grays [7]int32
	p.line(grays[:], a.at(4, aside), a.across)
	var wave, swing int32
	for i, sign := 1, int32(ink); i < len(grays); i, sign = i+1, -sign {
		fall := grays[i-1] - grays[i]
		wave, swing = wave+sign*fall, max(swing, fall, -fall)
	}
	return float32(wave) / float32(6*swing+1)
}

// grouper proposes which finders make a code.
type grouper struct {
	links []link
	trios []trio
}

// findTrios returns the likely trios, best first.
func (g *grouper) findTrios(frame *pyramid, finders []finder) []trio {
	g.trios = g.trios[:0]
	for i := range finders {
		if finders[i].claimed {
			continue
		}
		links := g.linksFrom(frame, finders, i)
		for _, right := range links {
			for _, down := range links {
				unequal := abs(right.modules-down.modules) / (right.modules + down.modules)
				if down.turn == (right.turn+1)%4 && unequal < 0.15 {
					cost := right.cost + down.cost + 4*unequal + finders[i].flaw
					g.trios = append(g.trios, trio{i, right, down, cost, min(right.timing[0], down.timing[1])})
				}
			}
		}
	}
	slices.SortFunc(g.trios, func(a, b trio) int { return cmp.Compare(a.rank(), b.rank()) })
	return g.trios
}

// linksFrom returns a finder's best few links in each direction.
func (g *grouper) linksFrom(frame *pyramid, finders []finder, from int) []link {
	g.links = g.links[:0]
	for to := range finders {
		if l, ok := linkTo(finders, from, to); ok {
			l.measureTiming(frame, &finders[from], &finders[to])
			g.links = append(g.links, l)
		}
	}
	slices.SortFunc(g.links, func(a, b link) int { return cmp.Compare(a.rank(), b.rank()) })
	var kept [4]int
	return slices.DeleteFunc(g.links, func(l link) bool {
		kept[l.turn]++
		return kept[l.turn] > 3
	})
}

func (t trio) claimed(finders []finder) bool {
	return finders[t.corner].claimed || finders[t.right.other].claimed || finders[t.down.other].claimed
}

func (t trio) corners(finders []finder) corners {
	c := corners{finders: [3]finder{finders[t.corner], finders[t.right.other], finders[t.down.other]}, guessed: noGuess}
	c.finders[topLeft].axes = c.finders[topLeft].turned(t.right.turn)
	c.finders[topRight].axes = c.finders[topRight].turned(t.right.back + 2)
	c.finders[bottomLeft].axes = c.finders[bottomLeft].turned(t.down.back + 1)
	return c
}

// completions lists the codes that two finders could be part of, with the first
// at the top left, or at the top right if they face each other diagonally.
func completions(out []corners, finders []finder, first, second int) []corners {
	a, b := finders[first], finders[second]
	if l, ok := linkTo(finders, first, second); ok {
		a.axes, b.axes = a.turned(l.turn), b.turned(l.back+2)
		third := a
		third.centre = a.centre.plus(sideways(a, b).times(l.modules))
		out = append(out, corners{finders: [3]finder{a, b, third}, guessed: bottomLeft})
		third.centre = a.centre.minus(sideways(a, b).times(l.modules))
		a.axes, b.axes, third.axes = a.turned(3), b.turned(3), third.turned(3)
		return append(out, corners{finders: [3]finder{a, third, b}, guessed: topRight})
	}
	if first == second || !alike(&a, &b) {
		return out
	}
	// Turn both until b lies left of a and below it.
	for range 3 {
		if m := a.modulesTo(b.centre); m.x > 0 || m.y < 0 {
			a.axes = a.turned(1)
		}
		if m := b.modulesTo(a.centre); m.x < 0 || m.y > 0 {
			b.axes = b.turned(1)
		}
	}
	there, back := a.modulesTo(b.centre), b.modulesTo(a.centre)
	square := func(m point) bool {
		return abs(m.x+m.y) < 0.2*abs(m.x-m.y) && abs(m.x) > nearestFinder && abs(m.x) < farthestFinder
	}
	if !square(there) || !square(back) {
		return out
	}
	third := a
	third.centre = a.centre.plus(a.across.times(b.centre.minus(a.centre).cross(b.down) / a.across.cross(b.down)))
	third.across, third.down = a.across.plus(b.across).times(0.5), a.down.plus(b.down).times(0.5)
	return append(out, corners{finders: [3]finder{third, a, b}, guessed: topLeft})
}

// sideways is the step down from finder a, which has b to its right, steadied by b's view of it.
func sideways(a, b finder) point {
	return a.down.times(0.7).plus(b.down.times(0.3 * a.down.length() / b.down.length()))
}
