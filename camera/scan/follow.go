package scan

// follow reads the last frame's codes near where they were.
func (s *Scanner) follow() {
	wall := len(s.earlier) > 1
	if len(s.earlier) == 1 {
		s.frame.focus(&s.earlier[0])
	} else {
		s.frame.widen()
	}
	s.reader.hurried = wall
	var moved point // a wall moves as one
	for _, last := range s.earlier {
		if wall && !last.intact {
			continue // it may be parts of several
		}
		c := last.corners
		for corner := range c.finders {
			c.finders[corner].centre = c.finders[corner].centre.plus(moved)
		}
		if now, ok := s.readNear(c, wall); ok {
			moved = now.minus(last.finders[topLeft].centre)
		}
	}
	if wall {
		s.spread()
	}
}

// readNear reads a code whose finders are near the given ones, and returns where its top left one
// is. In a wall any place is near some finder, so there the rest must plainly be a code too.
func (s *Scanner) readNear(c corners, inWall bool) (point, bool) {
	c.guessed = noGuess
	var moved point
	for corner := range c.finders {
		guess := c.finders[corner]
		guess.centre = guess.centre.plus(moved)
		f, ok := s.reader.seekFinder(&s.frame, guess, 3)
		if !ok { // the code may have jumped
			f, ok = s.reader.seekFinder(&s.frame, guess, 14)
		}
		if !ok {
			if c.guessed != noGuess {
				return point{}, false
			}
			f, c.guessed = guess, corner
		}
		moved, c.finders[corner] = f.centre.minus(c.finders[corner].centre), f
	}
	at := c.finders[topLeft].centre
	if s.searcher.inReadCode(at) || inWall && !s.reader.plainlyCode(&s.frame, &c) {
		return point{}, false
	}
	s.attempt(c)
	return at, true
}
