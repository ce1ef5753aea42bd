package widgets

import (
	"fmt"
	"strings"
	"unicode"

	"fyne.io/fyne/v2"
)

// face is a way to set text.
type face struct {
	size, height float32
	style        fyne.TextStyle
	color        fyne.ThemeColorName
	indent       float32 // of each row after the first
}

type glyph struct {
	char  rune
	style fyne.TextStyle
}

// advances are the letters' widths, in ems.
// Fyne's own wrapping measures a line again for each row, which takes minutes at 64 KiB.
var advances = map[glyph]float32{}

func advance(char rune, style fyne.TextStyle) float32 {
	const size = 1000 // fine enough to tell a missing letter from most others
	if char == openIsolate || char == closeIsolate {
		return 0
	}
	if style.Monospace && !inFixedFont(char) {
		style.Monospace = false // as fixedRuns sets it
	}
	width, known := advances[glyph{char, style}]
	if !known {
		width = fyne.MeasureText(string(char), size, style).Width / size
		advances[glyph{char, style}] = width
	}
	return width
}

// wrap breaks a line into rows, between words where it can. The rows join to the line again.
func (f *face) wrap(line string, room float32) (rows []string) {
	start, word := 0, 0
	var used, beforeWord float32
	for at, char := range line {
		width := f.size * advance(char, f.style)
		if char != ' ' && width > 0 && used+width > room && at > start {
			if word <= start || used-beforeWord > room/2 {
				word, beforeWord = at, used
			}
			rows = append(rows, line[start:word])
			start, used = word, used-beforeWord+f.indent
		}
		used += width
		if char == ' ' {
			word, beforeWord = at+1, used
			// Only one space may hang past the row's edge, so that a run of them stays visible.
			if used > room && word < len(line) {
				rows = append(rows, line[start:word])
				start, used = word, f.indent
			}
		}
	}
	return append(rows, line[start:])
}

// clip is as much of a line as fits in one row, with an ellipsis if there is more.
func (f *face) clip(line string, room float32) string {
	rows := f.wrap(line, room-f.size*advance('…', f.style))
	if len(rows) > 1 {
		return rows[0] + "…"
	}
	return line
}

// Legible writes out the letters that no font here can draw, as in \u{6771}.
// Otherwise they would all look alike, and so would the names made of them.
func Legible(text string) string { return new(speller).legible(text) }

// speller bounds the effort spent on letters not met before, so that no text can
// freeze the window. Past the bound, each further new letter is written out.
type speller struct{ effort int }

// A letter costs 1, and a missing one far more, since every font is searched for it.
const mostEffort, missingEffort = 4000, 20

func (s *speller) missing(char rune) bool {
	const unassigned = 0x0378
	if char <= unicode.MaxLatin1 {
		return false
	}
	_, met := advances[glyph{char: char}]
	if !met && s.effort >= mostEffort {
		return true
	}
	asWideAsMissing := func(style fyne.TextStyle) bool { return advance(char, style) == advance(unassigned, style) }
	missing := asWideAsMissing(fyne.TextStyle{}) && asWideAsMissing(bold)
	switch {
	case met:
	case missing:
		s.effort += missingEffort
	default:
		s.effort++
	}
	return missing
}

func (s *speller) legible(text string) string {
	if !strings.ContainsFunc(text, s.missing) {
		return text
	}
	var out strings.Builder
	for _, char := range text {
		if s.missing(char) {
			fmt.Fprintf(&out, `\u{%X}`, char)
		} else {
			out.WriteRune(char)
		}
	}
	return out.String()
}
