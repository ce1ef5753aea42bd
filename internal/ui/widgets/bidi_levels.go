package widgets

import (
	"slices"

	"golang.org/x/text/unicode/bidi"
	"golang.org/x/text/unicode/norm"
)

// This is the Unicode bidirectional algorithm (UAX #9), whose rules the comments name. x/text supplies the
// classes, but its own implementation gives out no levels and pairs no brackets. Embeddings and overrides are
// left out, since they are escaped before any text gets here.

// level is odd where text runs from right to left.
type level uint8

func (l level) direction() bidi.Class {
	if l%2 == 1 {
		return bidi.R
	}
	return bidi.L
}

func classOf(char rune) bidi.Class {
	properties, _ := bidi.LookupRune(char)
	return properties.Class()
}

// sequence is the characters that are resolved together. An isolate within it counts as one neutral.
type sequence struct {
	base    level
	chars   []rune
	classes []bidi.Class
}

// resolveLevels fills in the level of each character of a paragraph, or of an isolate.
func resolveLevels(text []rune, base level, levels []level) {
	s := sequence{base: base}
	var places []int
	for at := 0; at < len(text); at++ {
		class := classOf(text[at])
		if class == bidi.BN { // X9
			continue
		}
		s.chars, s.classes, places = append(s.chars, text[at]), append(s.classes, class), append(places, at)
		if class == bidi.FSI {
			end := isolateEnd(text, at)
			inner := base + 1
			if inner.direction() != firstStrong(text[at+1:end]) {
				inner++
			}
			resolveLevels(text[at+1:end], inner, levels[at+1:end])
			at = end - 1
		}
	}
	s.resolveWeak()
	s.resolveBrackets()
	s.resolveNeutral()
	for i, class := range s.classes { // I1, I2
		switch {
		case class == base.direction():
			levels[places[i]] = base
		case class == bidi.R || base.direction() == bidi.R:
			levels[places[i]] = base + 1
		default:
			levels[places[i]] = base + 2
		}
	}
}

// isolateEnd finds what closes the isolate that opens at start, or else the text's end (BD9).
func isolateEnd(text []rune, start int) int {
	depth := 0
	for at := start; at < len(text); at++ {
		switch text[at] {
		case openIsolate:
			depth++
		case closeIsolate:
			depth--
		}
		if depth == 0 {
			return at
		}
	}
	return len(text)
}

// firstStrong is the direction of the first letter outside any isolate (P2, P3).
func firstStrong(text []rune) bidi.Class {
	for at := 0; at < len(text); at++ {
		switch classOf(text[at]) {
		case bidi.L:
			return bidi.L
		case bidi.R, bidi.AL:
			return bidi.R
		case bidi.FSI:
			at = isolateEnd(text, at)
		}
	}
	return bidi.L
}

// at is the class at a place, which past either end is the sequence's own direction.
func (s *sequence) at(i int) bidi.Class {
	if i < 0 || i >= len(s.classes) {
		return s.base.direction()
	}
	return s.classes[i]
}

// replaceRuns gives each longest run of matching classes the class that pick makes of its two neighbours.
func (s *sequence) replaceRuns(matches func(bidi.Class) bool, pick func(before, after bidi.Class) bidi.Class) {
	for start := 0; start < len(s.classes); start++ {
		end := start
		for end < len(s.classes) && matches(s.classes[end]) {
			end++
		}
		for class := pick(s.at(start-1), s.at(end)); start < end; start++ {
			s.classes[start] = class
		}
	}
}

func (s *sequence) resolveWeak() {
	letter := s.base.direction()
	for i, class := range s.classes { // W1 to W3
		switch {
		case class == bidi.NSM:
			s.classes[i] = s.at(i - 1)
		case class == bidi.EN && letter == bidi.AL:
			s.classes[i] = bidi.AN
		case class == bidi.AL:
			letter, s.classes[i] = class, bidi.R
		case class == bidi.L || class == bidi.R:
			letter = class
		}
	}
	for i, class := range s.classes { // W4
		number := s.at(i - 1)
		joins := class == bidi.ES && number == bidi.EN || class == bidi.CS && (number == bidi.EN || number == bidi.AN)
		if joins && s.at(i+1) == number {
			s.classes[i] = number
		}
	}
	isTerminator := func(class bidi.Class) bool { return class == bidi.ET }
	s.replaceRuns(isTerminator, func(before, after bidi.Class) bidi.Class { // W5, W6
		if before == bidi.EN || after == bidi.EN {
			return bidi.EN
		}
		return bidi.ON
	})
	letter = s.base.direction()
	for i, class := range s.classes { // W7
		if class == bidi.L || class == bidi.R {
			letter = class
		} else if class == bidi.EN && letter == bidi.L {
			s.classes[i] = bidi.L
		}
	}
}

// pull is the direction in which a class draws the neutrals beside it, or ON if it is one of them.
func pull(class bidi.Class) bidi.Class {
	switch class {
	case bidi.L:
		return bidi.L
	case bidi.R, bidi.EN, bidi.AN:
		return bidi.R
	}
	return bidi.ON
}

// bracketPairs lists where brackets open and close, in the order of their opening (BD16).
func (s *sequence) bracketPairs() (pairs [][2]int) {
	const deepest = 63
	var open []int
	for i, char := range s.chars {
		properties, _ := bidi.LookupRune(char)
		switch {
		case !properties.IsBracket() || s.classes[i] != bidi.ON:
		case properties.IsOpeningBracket() && len(open) == deepest:
			return nil
		case properties.IsOpeningBracket():
			open = append(open, i)
		default:
			opener := norm.NFD.String(string(mirrored(char)))
			for depth, at := range slices.Backward(open) {
				if norm.NFD.String(string(s.chars[at])) == opener {
					pairs, open = append(pairs, [2]int{at, i}), open[:depth]
					break
				}
			}
		}
	}
	slices.SortFunc(pairs, func(a, b [2]int) int { return a[0] - b[0] })
	return pairs
}

func (s *sequence) resolveBrackets() { // N0
	own := s.base.direction()
	for _, pair := range s.bracketPairs() {
		direction := bidi.ON
		for _, class := range s.classes[pair[0]:pair[1]] {
			if direction != own && pull(class) != bidi.ON {
				direction = pull(class)
			}
		}
		if direction == bidi.ON {
			continue
		}
		if direction != own {
			before := pair[0] - 1
			for pull(s.at(before)) == bidi.ON {
				before--
			}
			direction = pull(s.at(before))
		}
		for _, at := range pair {
			s.classes[at] = direction
			for at++; at < len(s.chars) && classOf(s.chars[at]) == bidi.NSM; at++ {
				s.classes[at] = direction
			}
		}
	}
}

func (s *sequence) resolveNeutral() { // N1, N2
	isNeutral := func(class bidi.Class) bool { return pull(class) == bidi.ON }
	s.replaceRuns(isNeutral, func(before, after bidi.Class) bidi.Class {
		if pull(before) == pull(after) {
			return pull(before)
		}
		return s.base.direction()
	})
}
