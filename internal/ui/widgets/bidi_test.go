package widgets

import (
	"slices"
	"strings"
	"testing"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/test"
)

// drawn is what a Text hands to Fyne, without the marks. Words stand from left to right, each spelt as it is typed.
func drawn(text *Text, width float32) []string {
	text.Resize(fyne.NewSize(width, 100))
	return strings.Split(strings.ReplaceAll(text.segment.Text, leftToRightMark, ""), "\n")
}

func TestTextIsOrderedByTheBidirectionalAlgorithm(t *testing.T) {
	test.NewTempApp(t).Settings().SetTheme(Theme())
	const invoice, may, bill = "חשבונית", "מאי", "فاتورة"
	for text, want := range map[string]string{
		invoice + " 456 (" + may + ")":           "(" + may + ") 456 " + invoice,
		invoice + " abc (def) 7":                 "abc (def) 7 " + invoice,
		bill + " ١٢٣-45 <50%":                    "%50> 45-١٢٣ " + bill,
		"Pay " + invoice + " 12 " + may + ".":    "Pay " + may + " 12 " + invoice + ".",
		invoice + " · 12.50 USD · " + may:        invoice + " · 12.50 USD · " + may,
		Isolate(invoice+" 4") + " 12 is locked.": "4 " + invoice + " 12 is locked.",
		`\u{202E}` + invoice + `\n` + may:        may + `\n` + invoice + `\u{202E}`,
		invoice + " 👩🏽\u200d💻":                   "👩🏽\u200d💻 " + invoice,
	} {
		if got := drawn(Body(text), 1000); got[0] != want {
			t.Errorf("%+q is drawn as\n%+q, want\n%+q", text, got[0], want)
		}
	}
}

func TestAWrappedRowKeepsItsParagraphsDirection(t *testing.T) {
	test.NewTempApp(t).Settings().SetTheme(Theme())
	const word = "חשבונית"
	text := Body(word + " 1234567 abc " + word + "!")
	room := fyne.MeasureText(word+" 1234567 a", 15, fyne.TextStyle{}).Width
	want := []string{"1234567 " + word + " ", "!" + word + " abc"}
	if got := drawn(text, room); !slices.Equal(got, want) {
		t.Errorf("got %+q, want %+q", got, want)
	}
	if got := drawn(text, 1000); len(got) != 1 {
		t.Errorf("with room for all, got %+q", got)
	}
}
