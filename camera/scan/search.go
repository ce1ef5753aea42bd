package scan

// searcher looks through a frame for finder patterns, the three squares in a
// code's corners. Cheap tests come first, and each passes few places to the next.
type searcher struct {
	edgeFinder
	found []finder
	read  []quad // codes already read, which need no search
}

// maxFinders bounds the work on a frame that is tiled with look-alikes.
const maxFinders = 600

// search adds the finders whose modules are about 1.3 to 5 of the plane's pixels.
func (s *searcher) search(p *plane, step, reach, margin int) {
	for y := step / 2; y+1 < p.height && len(s.found) < maxFinders; y += step {
		edges := s.find(p.row(y), p.row(y+reach/2), reach, margin)
		for i := 0; i+5 < len(edges); i++ {
			e := (*[6]int32)(edges[i:])
			if !finderRuns(e) {
				continue
			}
			hit := rowHit{x: int(e[1]+e[2]+e[3]+e[4]-1) / 4, y: y, ring: float32(e[3]+e[4]-e[1]-e[2]) / 4}
			if i%2 == 0 {
				hit.invert = 0xff
			}
			s.examine(p, hit, 2*margin)
		}
	}
}

// finderRuns reports whether five runs are roughly 1:1:3:1:1. It compares like
// edges, which bloom moves alike. One outer run may be long: a code with no
// border merges with what is around it.
func finderRuns(e *[6]int32) bool {
	left, right := e[3]-e[1], e[4]-e[2] // 4 modules each
	span := left + right
	first, last := e[2]-e[0], e[5]-e[3] // 2 modules each
	core := e[3] - e[2]
	// Each term is negative if its test fails; one branch is much cheaper than many.
	return (span-7)|(48-span)|
		(span+8-8*(left-right))|(span+8+8*(left-right))|
		(4*core+1-span)|
		(8*min(first, last)-span)|(3*span+4-8*min(first, last)) >= 0
}

// rowHit is a place where one row looks like a cut through a finder.
type rowHit struct {
	x, y   int
	ring   float32 // from the centre to the middle of the light ring
	invert byte    // 0xff for a light code on dark
}

func (s *searcher) examine(p *plane, hit rowHit, margin int) {
	guess, ok := hit.core(p, margin)
	if !ok || s.known(guess.centre.times(1/p.scale)) {
		return
	}
	f := finder{ink: 1}
	if hit.invert != 0 {
		f.ink = -1
	}
	if f.axes, ok = likeliestTurn(p, guess, f.ink); !ok {
		return
	}
	f.axes = f.scaled(1 / p.scale)
	if f.fit(p) && !s.known(f.centre) {
		s.found = append(s.found, f)
	}
}

func (s *searcher) known(at point) bool {
	for i := range s.found {
		f := &s.found[i]
		if at.minus(f.centre).squaredLength() < 4*f.across.cross(f.down) {
			return true
		}
	}
	for i := range s.read {
		if s.read[i].contains(at) {
			return true
		}
	}
	return false
}

// core checks that the hit lies in a compact dark blob, and returns upright axes for it.
func (h rowHit) core(p *plane, margin int) (axes, bool) {
	ring := int(h.ring + 0.5)
	if h.x < ring || h.x+ring >= p.width {
		return axes{}, false
	}
	at := h.y*p.stride + h.x
	gray := func(at int) int { return int(p.pix[at] ^ h.invert) }
	dark := gray(at)
	contrast := (max(gray(at-ring), gray(at-ring+1))+max(gray(at+ring), gray(at+ring-1)))/2 - dark
	if contrast < int(2*float32(margin)) {
		return axes{}, false
	}
	threshold := dark + contrast*5/8
	// extent counts the dark pixels that follow one, up to a limit.
	extent := func(at, step, limit int) (n int) {
		for n < limit && gray(at+(n+1)*step) < threshold {
			n++
		}
		return n
	}
	longest := int(2.5 * h.ring)
	up, down := extent(at, -p.stride, min(longest, h.y)), extent(at, p.stride, min(longest, p.height-1-h.y))
	height := up + down + 1
	if height > longest || float32(height) < 0.7*h.ring {
		return axes{}, false
	}
	y := h.y + (down-up)/2
	at = y*p.stride + h.x
	left, right := extent(at, -1, min(longest, h.x)), extent(at, 1, min(longest, p.width-1-h.x))
	width := left + right + 1
	if width > 2*ring+1 || 2*width < height || 2*height < width {
		return axes{}, false
	}
	centre := point{float32(h.x) + 0.5 + float32(right-left)/4, float32(h.y) + 0.5 + float32(down-up)/2}
	aspect := float32(height+2) / float32(width+2)
	return axes{centre, point{h.ring / 2, 0}, point{0, h.ring / 2 * aspect}}, true
}

// turns are squares at four angles, each with the upright one's width along a row.
var turns = [...]point{{1, 0}, {0.854, 0.354}, {0.5, 0.5}, {0.854, -0.354}}

// likeliestTurn returns the turn of the upright axes that puts the light ring on the most light.
func likeliestTurn(p *plane, upright axes, ink float32) (best axes, ok bool) {
	c := upright.centre
	reach := 3.1 * max(upright.across.x, upright.down.y)
	if c.x < reach || c.y < reach || c.x+reach >= float32(p.width) || c.y+reach >= float32(p.height) {
		return upright, true
	}
	gray := func(at point) int32 { return int32(ink) * int32(p.pix[int(at.y)*p.stride+int(at.x)]) }
	core := gray(c)
	bestScore := int32(0)
	for _, t := range turns {
		a := axes{c, upright.step(t.x, t.y), upright.step(-t.y, t.x)}
		var sum, darkest int32 = 0, 255
		for _, m := range [...]point{{2, 1}, {2, -1}, {1, 2}, {-1, 2}} {
			step := a.step(m.x, m.y)
			one, other := gray(c.plus(step))-core, gray(c.minus(step))-core
			sum, darkest = sum+one+other, min(darkest, one, other)
		}
		if score := sum + 8*darkest; score > bestScore && float32(darkest*8) > 0.3*float32(sum) {
			best, bestScore = a, score
		}
	}
	return best, bestScore > 0
}
