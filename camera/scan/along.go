package scan

// lightRing is a few places on a finder's light ring, in modules.
var lightRing = [...]point{
	{2.2, 0}, {-2.2, 0}, {0, 2.2}, {0, -2.2}, {2, 2}, {-2, -2},
	{2, -2}, {-2, 2}, {2.2, 1}, {-2.2, -1}, {1, -2.2}, {-1, 2.2},
}

// searchAlong looks down a finder's axes for others like it. Knowing their
// size and shade, it finds ones too blurred for a sweep.
func (s *searcher) searchAlong(f finder, m *matcher) {
	for range 4 {
		f.axes = f.turned(1)
		tries := 8
		s.walk(f, nearestFinder, farthestFinder, func(at point) bool {
			guess := f
			guess.centre = at
			if s.known(guess.axes) {
				return true
			}
			if found, ok := m.seekFinder(s.frame, guess, 2); ok && !s.known(found.axes) {
				s.found = append(s.found, found)
			}
			tries--
			return tries > 0
		})
	}
}

// walk goes across from a finder, between two distances in modules. It visits
// each place that is shaded like the finder, for as long as visit returns true.
func (s *searcher) walk(f finder, from, to float32, visit func(at point) bool) {
	p := s.frame.forPitch(f.pitch())
	a := f.scaled(p.scale)
	own, _ := p.nearest(a.centre)
	for distance, inside := from, true; inside && distance < to; distance++ {
		inside = false
		spread := int(1.5 + 0.04*distance) // the axes are a degree or two out
		for aside := -spread; aside <= spread; aside++ {
			a := axes{a.at(distance, float32(aside)), a.across, a.down}
			core, ok := p.nearest(a.centre)
			inside = inside || ok
			if ok && f.ink*(core-own) <= 0.3*f.contrast && f.ringedLike(p, a, core) &&
				!visit(a.centre.times(1/p.scale)) {
				return
			}
		}
	}
}

// ringedLike reports whether a core is as clearly ringed with light as a blurred copy of f would be.
func (f *finder) ringedLike(p *plane, a axes, core float32) bool {
	for _, on := range lightRing {
		if ring, ok := p.nearest(a.at(on.x, on.y)); !ok || f.ink*(ring-core) < 0.27*f.contrast {
			return false
		}
	}
	return true
}
