package overview

import (
	"regexp"
	"slices"
	"strings"
	"unicode"

	"github.com/mtibben/confusables"
	"golang.org/x/text/unicode/norm"
)

// lookalikes finds the name that another could be taken for.
type lookalikes struct {
	byShape map[string]string
	// byDigits keeps numbered names apart: "Shop 12" is no slip for "Shop 13".
	byDigits map[string][]shaped
}

type shaped struct {
	name  string
	shape []rune
}

func (l *lookalikes) add(name string) {
	if l.byShape == nil {
		l.byShape, l.byDigits = map[string]string{}, map[string][]shaped{}
	}
	shape, digits := shapeOf(name), digitsOf(name)
	l.byShape[shape] = name
	l.byDigits[digits] = append(l.byDigits[digits], shaped{name, []rune(shape)})
}

// find returns a name of the same shape or, unless it is short, one slip of the pen away.
func (l *lookalikes) find(name string) string {
	const shortest = 6
	shape := shapeOf(name)
	if same, found := l.byShape[shape]; found && shape != "" {
		return same
	}
	if letters := []rune(shape); len(letters) >= shortest {
		for _, other := range l.byDigits[digitsOf(name)] {
			if oneSlipApart(letters, other.shape) {
				return other.name
			}
		}
	}
	return ""
}

var writtenOut = regexp.MustCompile(`\\u\{[0-9A-F]+\}`)

// shapeOf is a name's skeleton by Unicode's table of confusable characters (UTS 39), without
// letter case, accents, spaces, punctuation or what is invisible.
func shapeOf(name string) string {
	name = norm.NFKC.String(writtenOut.ReplaceAllString(name, ""))
	return strings.Map(func(char rune) rune {
		switch {
		case char == 'i': // since a capital I has become an l
			return 'l'
		case unicode.IsLetter(char), unicode.IsDigit(char), unicode.Is(unicode.Mc, char):
			return char
		}
		return -1
	}, confusables.Skeleton(strings.ToLower(confusables.Skeleton(name))))
}

func digitsOf(name string) string {
	return strings.Join(strings.FieldsFunc(name, func(char rune) bool { return !unicode.IsDigit(char) }), "")
}

// oneSlipApart allows one letter added, dropped or changed, or two swapped.
func oneSlipApart(a, b []rune) bool {
	if max(len(a), len(b))-min(len(a), len(b)) > 1 {
		return false
	}
	for len(a) > 0 && len(b) > 0 && a[0] == b[0] {
		a, b = a[1:], b[1:]
	}
	for len(a) > 0 && len(b) > 0 && a[len(a)-1] == b[len(b)-1] {
		a, b = a[:len(a)-1], b[:len(b)-1]
	}
	return len(a) <= 1 && len(b) <= 1 || len(a) == 2 && len(b) == 2 && a[0] == b[1] && a[1] == b[0]
}

// usualMixes are written together every day (UTS 39, "highly restrictive").
var usualMixes = [][]string{
	{"Latin", "Han", "Hiragana", "Katakana"}, {"Latin", "Han", "Bopomofo"}, {"Latin", "Han", "Hangul"},
}

// mixedIn names the scripts of a name's letters, if they do not belong together.
func mixedIn(name string) string {
	var scripts []string
	for _, char := range writtenOut.ReplaceAllString(name, "") {
		met := func(script string) bool { return unicode.Is(unicode.Scripts[script], char) }
		if !unicode.IsLetter(char) || slices.ContainsFunc(scripts, met) || met("Common") {
			continue
		}
		if met("Latin") {
			scripts = append(scripts, "Latin")
			continue
		}
		for script := range unicode.Scripts {
			if met(script) {
				scripts = append(scripts, script)
			}
		}
	}
	usual := func(mix []string) bool {
		return !slices.ContainsFunc(scripts, func(script string) bool { return !slices.Contains(mix, script) })
	}
	if len(scripts) < 2 || slices.ContainsFunc(usualMixes, usual) {
		return ""
	}
	return strings.Join(scripts, " and ")
}
