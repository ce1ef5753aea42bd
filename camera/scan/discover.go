package scan

import "slices"

// discover searches the whole frame for codes that are not being followed.
func (s *Scanner) discover() {
	for level := s.frame.depth - 1; level >= 0; level-- {
		p := s.frame.level(level)
		step := 2
		if level == 0 {
			step = 3
		}
		s.searcher.search(p, step, 2, noiseMargin(p))
	}
	s.readTrios()
	s.readPairs()
	if p := s.frame.level(0); len(s.codes) == 0 && p.width*p.height < 400*400 {
		s.searcher.search(p, 1, 1, 6)
		s.readTrios()
	}
}

func (s *Scanner) readTrios() {
	found := s.searcher.found
	for _, t := range s.grouper.findTrios(found) {
		if s.patience > 0 && !found[t.corner].claimed && !found[t.right.other].claimed && !found[t.down.other].claimed {
			s.attempt(t.corners(found))
		}
	}
}

// readPairs looks for the third finder where two say it should be. If glare or
// a thumb hides it, two can be enough.
func (s *Scanner) readPairs() {
	s.searcher.found = slices.DeleteFunc(s.searcher.found, func(f finder) bool { return f.claimed })
	found := s.searcher.found
	slices.SortFunc(found, func(a, b finder) int { return int(1000 * (a.flaw - b.flaw)) })
	found = found[:min(len(found), 6)]
	for first := range found {
		for second := range found {
			s.guesses = completions(s.guesses[:0], found, first, second)
			for _, c := range s.guesses {
				if s.patience <= 0 || found[first].claimed || found[second].claimed {
					break
				}
				if third, ok := s.reader.seekFinder(&s.frame, c.finders[c.guessed], 10); ok {
					c.finders[c.guessed], c.guessed = third, noGuess
				}
				s.attempt(c)
			}
		}
	}
}

func (s *Scanner) attempt(c corners) {
	read := s.reader.read(&s.frame, c)
	s.record(read)
}

// record keeps a code that was read or is likely, and claims its finders.
func (s *Scanner) record(c code) {
	if c.text == "" {
		s.patience--
	}
	if !c.likely {
		return
	}
	s.codes = append(s.codes, c)
	if c.text == "" {
		return
	}
	s.searcher.read = append(s.searcher.read, c.outline)
	for i := range s.searcher.found {
		if f := &s.searcher.found[i]; c.outline.contains(f.centre) {
			f.claimed = true
		}
	}
}
