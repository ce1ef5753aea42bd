package scan

// follow reads a code near where the last frame had it.
func (s *Scanner) follow(last *code) {
	c := last.corners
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
				return
			}
			f, c.guessed = guess, corner
		}
		moved, c.finders[corner] = f.centre.minus(c.finders[corner].centre), f
	}
	if !s.searcher.inReadCode(c.finders[topLeft].centre) {
		s.attempt(c)
	}
}
