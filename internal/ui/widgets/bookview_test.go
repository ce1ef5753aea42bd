package widgets_test

import (
	"fmt"
	"strings"
	"testing"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/canvas"

	"github.com/pulse-qr/pulse-qr/internal/act/document"
	"github.com/pulse-qr/pulse-qr/internal/act/reading"
	"github.com/pulse-qr/pulse-qr/internal/ui/widgets"
	"github.com/pulse-qr/pulse-qr/internal/ui/widgets/widgetstest"
)

func viewOf(t testing.TB, text string) (*widgetstest.Window, *widgets.BookView, *reading.Book) {
	book := reading.New(nil, []document.Document{{Title: "a", Text: text}})
	view := widgets.NewBookView(book)
	return widgetstest.Open(t, fyne.NewSize(320, 450), func(fyne.Window) fyne.CanvasObject { return view }), view, book
}

func TestPagingThroughABookSkipsAndCutsNothing(t *testing.T) {
	var text strings.Builder
	for i := range 150 {
		fmt.Fprintf(&text, "<%d>\t%s Ωж😀 %s\n", i, strings.Repeat("W", i), strings.Repeat("שלום ", i%9/8*12))
	}
	window, view, book := viewOf(t, text.String())
	var opened reading.Opened
	var seen strings.Builder
	for pages := 0; view.Shown().To < book.End() || pages == 0; pages++ {
		if pages > 0 {
			view.ScrollByKey(fyne.KeyPageDown)
		}
		if pages == 9 {
			window.Resize(fyne.NewSize(400, 450))
		}
		opened.Add(view.Shown())
		seen.WriteString(widgetstest.Words(view))
		for _, row := range widgetstest.All[*canvas.Text](view) {
			width := fyne.MeasureText(strings.TrimRight(row.Text, " "), row.TextSize, row.TextStyle).Width
			if row.Position().X+width > view.Size().Width {
				t.Fatalf("%q ends at %v", row.Text, row.Position().X+width)
			}
		}
	}
	for i := range 150 {
		if !strings.Contains(seen.String(), fmt.Sprintf("<%d>", i)) {
			t.Fatalf("line %d was never drawn", i)
		}
	}
	if extent := book.Extent(opened); extent.Bytes != extent.OfBytes {
		t.Errorf("opened %+v", extent)
	}
}

var largest = map[string]string{"one line": "x", "empty lines": "\n", "code": "\treturn ledger.Post(account, 1)\n"}

func TestTheEndOf4MiBIsReachedAndScrollsByThePixel(t *testing.T) {
	for name, unit := range largest {
		window, view, _ := viewOf(t, strings.Repeat(unit, document.MaxBytes/len(unit)-9)+"\nlast")
		view.ScrollByKey(fyne.KeyEnd)
		place := func() float32 {
			rows := widgetstest.All[*canvas.Text](view)
			return fyne.CurrentApp().Driver().AbsolutePositionForObject(rows[len(rows)-1]).Y
		}
		before := place()
		view.ScrollBy(-1)
		drawn := len(widgetstest.All[*canvas.Text](view))
		if !window.Shows("last") || drawn > 60 || place() != before+1 {
			t.Errorf("%s: %d texts, the last moved from %v to %v", name, drawn, before, place())
		}
	}
}

// BenchmarkScroll times one step of a fast drag, short of painting.
func BenchmarkScroll(b *testing.B) {
	for name, unit := range largest {
		_, view, book := viewOf(b, strings.Repeat(unit, document.MaxBytes/len(unit)))
		view.JumpTo(book.End() / 2)
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				view.ScrollBy(100)
			}
		})
	}
}
