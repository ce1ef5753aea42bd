package widgets

import (
	"bytes"
	"sync"
	"unicode"
	"unicode/utf8"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/theme"
	"github.com/go-text/typesetting/font"
)

var fixed = fyne.TextStyle{Monospace: true}

var fixedFont = sync.OnceValue(func() *font.Face {
	face, _ := font.ParseTTF(bytes.NewReader(theme.DefaultTextMonospaceFont().Content())) // it is built in
	return face
})

func inFixedFont(char rune) bool {
	if char < utf8.RuneSelf {
		return true
	}
	_, has := fixedFont().NominalGlyph(char)
	return has
}

// run is a stretch of text in one font.
type run struct {
	text  string
	style fyne.TextStyle
}

// fixedRuns sets what the fixed-width font lacks in the ordinary one, for which [Legible] can vouch.
func fixedRuns(text string) (runs []run) {
	start, style := 0, fixed
	for at, char := range text {
		next := fyne.TextStyle{Monospace: inFixedFont(char)}
		if next == style || at > 0 && unicode.In(char, unicode.M, unicode.Cf) {
			continue
		}
		if at > start {
			runs = append(runs, run{text[start:at], style})
		}
		start, style = at, next
	}
	return append(runs, run{text[start:], style})
}
