package scan

import "slices"

// searcher looks through a frame for finder patterns, the three squares in a
// code's corners. Cheap tests come first, and each passes few places to the next.
type searcher struct {
	edgeFinder
	frame    *pyramid
	core     blob
	found    []finder
	examined []int32 // for each column, the last row of the last core met
	read     []quad  // codes already read, which need no search
	spans    []span  // what is left to search of one row
}

// maxFinders bounds the work on a frame that is tiled with look-alikes.
const maxFinders = 600

// widestFinder is the most pixels that 8 modules may span, for the core to fit in a window.
const widestFinder = 38

// sweep is one pass down a plane.
type sweep struct {
	top, step         int   // rows
	reach, margin     int   // see edgeFinder
	narrowest, widest int32 // the width of 8 modules, in pixels
}

// search adds the finders whose modules are up to about 5 of the plane's pixels.
// It calls sighted after each row that has added one, and stops if that returns false.
func (s *searcher) search(p *plane, how sweep, sighted func() bool) {
	s.examined = resized(s.examined, p.width)
	clear(s.examined)
	for y := how.top; y+1 < p.height && len(s.found) < maxFinders; y += how.step {
		work, before := 0, len(s.found)
		for _, part := range s.openSpans(p, y, how) {
			if part.to-part.from >= narrowestSpan {
				work += s.searchRow(p, y, part, how)
			}
		}
		if len(s.found) > before && !sighted() {
			return
		}
		if how.step >= sparse {
			y += min(work/8, sparse) // thin out in a busy texture, which would cost the most
		}
	}
}

// narrowestSpan is the least that is worth searching of a row: the gaps in a wall are not.
const narrowestSpan = 12

// openSpans returns the parts of a row that are neither plain nor in a code that has been read.
func (s *searcher) openSpans(p *plane, y int, how sweep) []span {
	s.spans = s.spans[:0]
	if p.scale < 0.5 { // a finder here may be larger than a plain cell
		s.spans = append(s.spans, span{0, p.width})
	} else {
		worthy := &s.frame.textured
		if how.step == dense {
			worthy = &s.frame.busy
		}
		for _, run := range worthy.runs[int(float32(y)/p.scale)/cell] {
			s.spans = append(s.spans, span{int(float32(run.from) * p.scale), int(float32(run.to) * p.scale)})
		}
	}
	for i := range s.read {
		from, to := s.read[i].crossing((float32(y) + 0.5) / p.scale)
		if from < to {
			s.spans = without(s.spans, span{int(from * p.scale), int(to * p.scale)})
		}
	}
	return s.spans
}

// without cuts a stretch out of spans. Some may be left empty.
func without(spans []span, cut span) []span {
	for i := len(spans) - 1; i >= 0; i-- {
		switch old := spans[i]; {
		case cut.to <= old.from || cut.from >= old.to:
		case cut.from <= old.from:
			spans[i].from = min(cut.to, old.to)
		default:
			spans[i].to = cut.from
			spans = slices.Insert(spans, i+1, span{min(cut.to, old.to), old.to})
		}
	}
	return spans
}

// searchRow examines each place in part of a row that looks like a cut through a finder.
func (s *searcher) searchRow(p *plane, y int, part span, how sweep) (work int) {
	edges := s.find(p.row(y)[part.from:part.to], p.row(y + how.reach/2)[part.from:part.to], how.reach, how.margin)
	for i := 0; i+5 < len(edges); i++ {
		e := (*[6]int32)(edges[i:])
		if !finderRuns(e, how.narrowest, how.widest) {
			continue
		}
		hit := rowHit{x: part.from + int(e[1]+e[2]+e[3]+e[4]-1)/4, y: y, ring: int(e[3]+e[4]-e[1]-e[2]+2) / 4}
		if i%2 == 0 {
			hit.invert = 0xff
		}
		work += s.examine(p, hit, how.margin)
	}
	return work
}

// finderRuns reports whether five runs are roughly 1:1:3:1:1. It compares like
// edges, which bloom moves alike. One outer run may be long: a code with no
// border merges with what is around it.
func finderRuns(e *[6]int32, narrowest, widest int32) bool {
	left, right := e[3]-e[1], e[4]-e[2] // 4 modules each
	span := left + right
	first, last := e[2]-e[0], e[5]-e[3] // 2 modules each
	core := e[3] - e[2]
	outer := 8 * min(first, last)
	// Each term is negative if its test fails: one branch is much cheaper than many.
	size := (span - narrowest) | (widest - span)
	symmetry := (span + 6 - 8*(left-right)) | (span + 6 + 8*(left-right))
	coreShare := (17*core + 4 - 4*span) | (span + 1 - 2*core) // about 1/4 to 1/2
	outerShare := (2*outer - 3*span) | (3*span + 8 - outer)   // 3/16 to 3/8
	return size|symmetry|coreShare|outerShare >= 0
}

// examine takes a hit through the stricter tests, and keeps it if it is a new finder.
// It returns the work that was wasted, which is 1 for a hit that fails the first test.
func (s *searcher) examine(p *plane, hit rowHit, margin int) (work int) {
	core := &s.core
	if s.examined[hit.x] > int32(hit.y) || !core.trace(p, hit, margin) {
		return 1
	}
	for x := core.box.Min.X; x < core.box.Max.X; x++ {
		s.examined[x] = int32(core.box.Max.Y)
	}
	guess := core.axes()
	if old := s.known(guess.scaled(1 / p.scale)); old != nil && !old.tentative {
		return 0
	}
	f := finder{ink: 1}
	if hit.invert != 0 {
		f.ink = -1
	}
	guess, ok := sized(p, squaredUp(p, guess, f.ink), f.ink)
	if !ok {
		return 3
	}
	f.axes = guess.scaled(1 / p.scale)
	if !f.fit(s.frame) {
		return 6
	}
	switch old := s.known(f.axes); {
	case old == nil:
		s.found = append(s.found, f)
	case old.tentative && !old.claimed && f.flaw < old.flaw:
		*old = f
	}
	if !f.plain() {
		return 6
	}
	return 0
}

// known returns the finder of about this size that has been found here, if any. A
// look-alike of another size must not hide a true one.
func (s *searcher) known(a axes) *finder {
	area := a.across.cross(a.down)
	for i := range s.found {
		f := &s.found[i]
		own := f.across.cross(f.down)
		if a.centre.minus(f.centre).squaredLength() < 2*own &&
			(f.flaw < plainFinder || area < 1.7*own && own < 1.7*area) {
			return f
		}
	}
	return nil
}

// exclude claims the finders in a code that has been found, and keeps later searches out of it.
func (s *searcher) exclude(outline quad) {
	s.read = append(s.read, outline)
	for i := range s.found {
		if f := &s.found[i]; outline.contains(f.centre) {
			f.claimed = true
		}
	}
}

func (s *searcher) inReadCode(at point) bool {
	for i := range s.read {
		if s.read[i].contains(at) {
			return true
		}
	}
	return false
}
