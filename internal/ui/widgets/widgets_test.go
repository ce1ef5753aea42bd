package widgets_test

import (
	"errors"
	"fmt"
	"image/color"
	"math"
	"strings"
	"testing"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/theme"

	"github.com/pulse-qr/pulse-qr/internal/act/history"
	"github.com/pulse-qr/pulse-qr/internal/ui/widgets"
	"github.com/pulse-qr/pulse-qr/internal/ui/widgets/widgetstest"
)

func open(t *testing.T, content func() fyne.CanvasObject) *widgetstest.Window {
	return widgetstest.Open(t, fyne.NewSize(300, 400), func(fyne.Window) fyne.CanvasObject { return content() })
}

// luminance is as WCAG 2 defines it.
func luminance(c color.Color) float64 {
	linear := func(channel uint32) float64 {
		v := float64(channel) / 0xffff
		if v <= 0.04045 {
			return v / 12.92
		}
		return math.Pow((v+0.055)/1.055, 2.4)
	}
	r, g, b, _ := c.RGBA()
	return 0.2126*linear(r) + 0.7152*linear(g) + 0.0722*linear(b)
}

func TestTextHasContrastInBothThemes(t *testing.T) {
	open(t, func() fyne.CanvasObject { return widgets.Body("") })
	pairs := [][2]fyne.ThemeColorName{
		{
			theme.ColorNameForegroundOnPrimary,
			theme.ColorNamePrimary,
		}, {theme.ColorNameForegroundOnError, theme.ColorNameError},
		{
			theme.ColorNameForeground,
			theme.ColorNameButton,
		}, {theme.ColorNamePlaceHolder, theme.ColorNameInputBackground},
	}
	for tone := widgets.Plain; tone <= widgets.Bad; tone++ {
		pairs = append(
			pairs,
			[2]fyne.ThemeColorName{tone.Color(), widgets.ColorSurface},
			[2]fyne.ThemeColorName{tone.Color(), theme.ColorNameBackground},
		)
	}
	for _, variant := range []fyne.ThemeVariant{theme.VariantLight, theme.VariantDark} {
		for _, pair := range pairs {
			a, b := luminance(
				widgets.Theme().Color(pair[0], variant),
			), luminance(
				widgets.Theme().Color(pair[1], variant),
			)
			if ratio := (max(a, b) + 0.05) / (min(a, b) + 0.05); ratio < 4.5 {
				t.Errorf("variant %d: %s on %s has a contrast of %.2f", variant, pair[0], pair[1], ratio)
			}
		}
	}
}

func TestColumnFollowsItsObjects(t *testing.T) {
	var first, second *widgets.Text
	w := open(t, func() fyne.CanvasObject {
		first, second = widgets.Body("one line"), widgets.Body("below")
		return widgets.Column(0, first, second, widgets.Grow())
	})
	line := second.Position().Y
	first.Set(strings.Repeat("many words ", 20))
	w.Drain()
	if second.Position().Y < 3*line {
		t.Errorf("the second text is at %v, under a first that has wrapped", second.Position().Y)
	}
	first.Hide()
	w.Drain()
	if second.Position().Y != 0 {
		t.Errorf("the second text is at %v, though the first is hidden", second.Position().Y)
	}
}

func TestUnwrappedTextIsOneRowWhateverWasSetBefore(t *testing.T) {
	open(t, func() fyne.CanvasObject { return widgets.Body("") })
	want := widgets.Body("Budget left").Unwrapped().MinSize()
	if got := widgets.Body("Budget left").Toned(widgets.Muted).Unwrapped().MinSize(); got != want {
		t.Errorf("it asks for %v, want %v", got, want)
	}
}

func TestHistoryReadsOnlyWhatIsInView(t *testing.T) {
	var list *widgets.History[int64]
	var read, opened int64
	w := open(t, func() fyne.CanvasObject {
		list = widgets.NewHistory(func(first, last int64) (numbers []int64, _ error) {
			if first <= 5 {
				return nil, errors.New("the disk failed")
			}
			for n := first; n <= last; n++ {
				numbers, read = append(numbers, n), read+1
			}
			return numbers, nil
		}, func(n int64) widgets.Summary {
			return widgets.Summary{Title: fmt.Sprintf("#%d#", n)}
		}, func(n int64) { opened = n })
		return list
	})
	list.SetMatches(history.Matches{Among: 100_000})
	w.Sees("#100000#")
	w.Canvas().Focus(list)
	w.Key(fyne.KeyDown)
	w.Key(fyne.KeyReturn)
	list.ScrollTo(50_000)
	w.Sees("#50000#")
	if opened != 99_999 || read > 200 {
		t.Errorf("opened record %d, and read %d", opened, read)
	}
	w.Key(fyne.KeyEnd)
	w.Sees("The disk failed.")
	w.Key(fyne.KeyHome)
	w.Key(fyne.KeyReturn)
	if !w.Shows("#100000#") || opened != 100_000 {
		t.Errorf("Home led to record %d", opened)
	}
}

func TestProblemIsOneSafeSentence(t *testing.T) {
	got := widgets.Problem(errors.Join(errors.New(`cannot read C:\keys`), errors.New("bad \u202e name")))
	if want := `Cannot read C:\keys; bad \u{202E} name.`; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}
