package scan

// lightRing is a few places on a finder's light ring, in modules.
var lightRing = [...]point{
	{2.2, 0}, {-2.2, 0}, {0, 2.2}, {0, -2.2}, {2, 2}, {-2, -2},
	{2, -2}, {-2, 2}, {2.2, 1}, {-2.2, -1}, {1, -2.2}, {-1, 2.2},
}

// searchAlong looks down a finder's axes for others like it. Knowing their
// size and shade, it finds ones too blurred for a sweep.
func (s *searcher) searchAlong(f finder, m *matcher) {
	p := s.frame.forPitch(f.pitch())
	a := f.scaled(p.scale)
	own, _ := p.nearest(a.centre)
	for range 4 {
		a = a.turned(1)
		inside, tries := true, 8
		for distance := float32(nearestFinder); inside && tries > 0 && distance < farthestFinder; distance++ {
			inside = false
			spread := int(1.5 + 0.04*distance) // the axes are a degree or two out
			for aside := -spread; aside <= spread; aside++ {
				a := axes{a.at(distance, float32(aside)), a.across, a.down}
				core, ok := p.nearest(a.centre)
				if !ok {
					continue
				}
				inside = true
				if f.ink*(core-own) > 0.3*f.contrast || !f.ringedLike(p, a, core) || s.known(a.scaled(1/p.scale)) {
					continue
				}
				tries--
				guess := f
				guess.centre = a.centre.times(1 / p.scale)
				if found, ok := m.seekFinder(s.frame, guess, 2); ok && !s.known(found.axes) {
					s.found = append(s.found, found)
				}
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
