package scan

import "slices"

// How far a finder's axes may point astray, in modules aside for each module along.
const (
	narrowFan = 0.04
	wideFan   = 0.11
)

// chase looks down each timing line that leaves a finder, for the finder at its other end.
func (s *searcher) chase(f finder, m *matcher) {
	p := s.frame.forPitch(f.pitch())
	for range 4 {
		f.axes = f.turned(1)
		a := f.scaled(p.scale)
		if max(timingFrom(p, a, 3, f.ink), timingFrom(p, a, -3, f.ink)) > plainTiming && !s.knowsAcross(&f) {
			s.searchAcross(f, m, wideFan)
		}
	}
}

// knowsAcross reports whether a plain finder has been found across from one.
func (s *searcher) knowsAcross(f *finder) bool {
	return slices.ContainsFunc(s.found, func(other finder) bool {
		to := f.modulesTo(other.centre)
		return other.plain() && to.x > nearestFinder && abs(to.y) < wideFan*to.x
	})
}

// searchAlong looks down all of a finder's axes, as blur can hide its timing lines.
func (s *searcher) searchAlong(f finder, m *matcher) {
	for range 4 {
		f.axes = f.turned(1)
		s.searchAcross(f, m, narrowFan)
	}
}

// searchAcross looks across from a finder for others like it, as far as the first plain one.
// Knowing their size and shade, it finds ones too blurred for a sweep.
func (s *searcher) searchAcross(f finder, m *matcher, fan float32) {
	tries := 8
	s.walk(f, nearestFinder, farthestFinder, fan, func(at point) bool {
		guess := f
		guess.centre = at
		if old := s.known(guess.axes); old != nil {
			return !old.plain()
		}
		tries--
		found, ok := m.confirmFinder(s.frame, guess)
		if ok && s.known(found.axes) == nil {
			found.tentative = !found.plain()
			s.found = append(s.found, found)
		}
		return tries > 0 && (!ok || !found.plain())
	})
}

// walk goes across from a finder, between two distances in modules. It visits
// each place that is shaded like the finder, for as long as visit returns true.
func (s *searcher) walk(f finder, from, to, fan float32, visit func(at point) bool) {
	p := s.frame.forPitch(f.pitch())
	a := f.scaled(p.scale)
	look := newSketch(p, &f)
	down := a.down.fixed()
	for distance, inside := from, true; inside && distance < to; distance++ {
		inside = false
		spread := int(1.5 + fan*distance)
		at := a.at(distance, -float32(spread)).fixed()
		for aside := -spread; aside <= spread; aside, at = aside+1, at.plus(down) {
			core := look.gray(at)
			inside = inside || core >= 0
			if look.coreAt(at, core) && look.ringAt(at, core) && !visit(f.at(distance, float32(aside))) {
				return
			}
		}
	}
}
