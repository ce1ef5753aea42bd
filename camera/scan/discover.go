package scan

import (
	"cmp"
	"slices"
)

// Patience is a budget for the work spent on patterns that only look like codes. Checking one
// timing pattern costs 1. Each code that is read adds to the budget, because a wall of codes has
// many sets of three finders that belong to different codes.
const (
	patiencePerFrame = 300
	patiencePerCode  = 100
	patiencePerGrid  = 8
)

// Rows from one searched row to the next. A sparse sweep misses some small
// finders, but one is enough to lead to the others.
const (
	sparsest = 8 // once a wanted code is read
	sparse   = 5
	dense    = 2
)

// Costs of a trio: one this good is read at once, and one this poor never.
const (
	fineTrio  = 2
	worstTrio = 4
	worstPair = 1.05
)

// How well timing lines show, from -1 to 1.
const (
	anyTiming   = -1
	faintTiming = 0.1
	someTiming  = 0.3
	plainTiming = 0.55
)

// discover searches the whole frame for codes that are not being followed.
// Each step after the first runs only on a sign that a code was missed.
func (s *Scanner) discover() {
	s.searches++
	s.frame.widen()
	s.sweep(sparse)
	s.readStrays()
	emptyAndSmall := func() bool { return len(s.codes) == 0 && s.frame.small() }
	if emptyAndSmall() {
		// A generated picture can have one pixel a module. Every third row meets each core.
		how := sweep{step: 3, reach: 1, margin: 6, narrowest: 7, widest: 13}
		s.searcher.search(s.frame.level(0), how, func() bool { return true })
		s.readTrios(worstTrio, faintTiming)
	}
	if emptyAndSmall() || s.hasPlainStray() {
		s.sweep(dense)
	}
	s.readTrios(worstTrio, anyTiming)
	s.readPairs(true)
}

// hasPlainStray reports whether a finder is left over. Beside a wall, even a blurred one is no chance.
func (s *Scanner) hasPlainStray() bool {
	best := s.bestFinders(1)
	return len(best) > 0 && !s.inCode(best[0].centre) &&
		(best[0].flaw < plainFinder || len(s.codes) > 1 && best[0].plain())
}

// settled reports whether a wanted code has been read, and nothing hints at another.
func (s *Scanner) settled() bool { return s.satisfied() && !s.hasPlainStray() }

// sweep reads big codes first, so that the finer planes can skip them.
func (s *Scanner) sweep(step int) {
	goOn := func() bool { return step != dense || !s.settled() }
	for level := s.frame.depth - 1; level >= 0 && goOn(); level-- {
		if s.settled() {
			step = sparsest
		}
		p := s.frame.level(level)
		how := sweep{
			top: s.searches % step, step: step, reach: 2, margin: noiseMargin(p), narrowest: 11, widest: widestFinder,
		}
		s.searcher.search(p, how, func() bool {
			s.readSighted()
			return goOn()
		})
		s.readTrios(fineTrio, someTiming)
	}
	s.readTrios(worstTrio, faintTiming)
	s.readPairs(false)
}

// readSighted goes from each new plain finder to the rest of its code, without waiting for the
// sweep. A code's own modules are what costs a sweep the most, and it can then skip them.
func (s *Scanner) readSighted() {
	const plain, mostChased = 0.25, 4
	if s.frame.small() {
		return // the rest of the sweep is as quick
	}
	before, chased := len(s.searcher.found), false
	for i := range before + mostChased {
		if i == len(s.searcher.found) { // a chase adds to them
			break
		}
		if f := &s.searcher.found[i]; !f.chased && !f.claimed && f.sharpFlaw() < plain {
			f.chased, chased = true, true
			s.searcher.chase(*f, &s.reader.matcher)
		}
	}
	if chased {
		s.readTrios(fineTrio, someTiming)
	}
}

// readStrays looks harder for the partners of the best finders that are in no code.
func (s *Scanner) readStrays() {
	var strays [2]finder
	for _, stray := range strays[:copy(strays[:], s.bestFinders(len(strays)))] {
		// Blur makes a true finder score badly, and makes the code's other finders likelier to be
		// missed.
		if stray.flaw > 0.6+5*max(0, stray.leak-0.13) || s.inCode(stray.centre) {
			continue
		}
		before := len(s.searcher.found)
		s.searcher.searchAlong(stray, &s.reader.matcher)
		if len(s.searcher.found) > before {
			s.readTrios(worstTrio, faintTiming)
			s.readPairs(false)
		}
	}
}

// bestFinders returns up to n finders, with allowance for blur. It drops the
// claimed ones and, once a wanted code is read, the doubtful ones.
func (s *Scanner) bestFinders(n int) []finder {
	choosy := s.satisfied()
	found := slices.DeleteFunc(s.searcher.found, func(f finder) bool {
		return f.claimed || choosy && f.flaw > 0.5 && !f.plain()
	})
	slices.SortFunc(found, func(a, b finder) int { return cmp.Compare(a.sharpFlaw(), b.sharpFlaw()) })
	s.searcher.found = found
	return found[:min(len(found), n)]
}

// likelyFinders returns every plain finder, and makes up a short list with poor ones.
// A texture can hold hundreds of those, and grouping takes time by the pair.
func (s *Scanner) likelyFinders() []finder {
	const shortList = 12
	found, listed := s.bestFinders(maxFinders), 0
	for i := range found {
		if i < shortList || found[i].plain() {
			found[listed], found[i] = found[i], found[listed]
			listed++
		}
	}
	return found[:listed]
}

func (s *Scanner) inCode(at point) bool {
	return slices.ContainsFunc(s.codes, func(c code) bool { return c.outline.contains(at) })
}

func (s *Scanner) readTrios(worstCost, leastTiming float32) {
	if s.patience <= 0 {
		return
	}
	found := s.likelyFinders()
	trios := s.grouper.findTrios(&s.frame, found)
	// Finders of neighbouring codes can line up like one code's, but have no timing pattern between
	// them.
	for _, needTiming := range [2]bool{true, false} {
		for _, t := range trios {
			if s.patience <= 0 {
				break
			}
			if t.cost > worstCost || t.timing < leastTiming || t.claimed(found) {
				continue
			}
			c := t.corners(found)
			if needTiming && len(trios) > 1 && !s.reader.plainlyCode(&s.frame, &c) {
				s.patience--
				continue
			}
			s.attempt(c)
			s.spread()
		}
	}
}

// readPairs looks for the third finder where two say it should be, or takes it
// to be hidden there by glare or a thumb.
func (s *Scanner) readPairs(thirdHidden bool) {
	found := s.bestFinders(6)
	for first := range found {
		for second := range found {
			a, b := &found[first], &found[second]
			if a.flaw+b.flaw-a.leak-b.leak+unlikeness(a, b) > worstPair {
				continue
			}
			s.guesses = completions(s.guesses[:0], found, first, second)
			for _, c := range s.guesses {
				if s.patience <= 0 || a.claimed || b.claimed || s.inCode(a.centre) && s.inCode(b.centre) {
					break
				}
				if !s.frame.near(c.finders[c.guessed].axes) {
					continue
				}
				if thirdHidden {
					s.attempt(c)
				} else if third, ok := s.reader.seekFinder(&s.frame, c.finders[c.guessed], 10); ok {
					c.finders[c.guessed], c.guessed = third, noGuess
					s.attempt(c)
				}
				s.spread()
			}
		}
	}
}

// attempt reads the code with the given finders, unless this frame has tried them before.
func (s *Scanner) attempt(c corners) {
	if slices.ContainsFunc(s.tried, c.same) {
		return
	}
	s.tried = append(s.tried, c)
	result := s.reader.read(&s.frame, c)
	if result.text != "" {
		s.patience += patiencePerCode
		s.searcher.exclude(result.outline)
		s.codes = slices.DeleteFunc(s.codes, func(old code) bool {
			return old.text == "" && result.outline.contains(old.outline.middle())
		})
		s.codes = append(s.codes, result)
		return
	}
	if !result.certain || s.inCode(result.outline.middle()) {
		s.patience -= 1 + patiencePerGrid*s.reader.effort
		return
	}
	s.codes = append(s.codes, result)
	if result.intact { // it is torn or blurred, and other finders would not help
		s.searcher.exclude(result.outline)
	}
}
