package phoneui

import (
	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/driver/mobile"

	"github.com/pulse-qr/pulse-qr/internal/act/overview"
	"github.com/pulse-qr/pulse-qr/internal/act/reading"
	"github.com/pulse-qr/pulse-qr/internal/phone"
	"github.com/pulse-qr/pulse-qr/internal/ui/phonewords"
	"github.com/pulse-qr/pulse-qr/internal/ui/widgets"
)

// contents is the card that leads from an overview into its book. The reader that it
// opens is always the same one, and so keeps its place. shown is told what comes into view.
func (u *ui) contents(o *overview.Overview, shown func(reading.Span)) []fyne.CanvasObject {
	var page *screen
	var reader *widgets.BookReader
	return widgets.Contents(o, u.pressable, func(place *reading.Place) {
		if page == nil {
			page, reader = u.bookPage(o.Book, shown)
		}
		reader.Open(place)
		u.open(page)
	})
}

func (u *ui) bookPage(book *reading.Book, shown func(reading.Span)) (*screen, *widgets.BookReader) {
	s := &screen{failure: widgets.NewBanner()}
	hurryUp := widgets.NewBanner()
	reader := widgets.NewBookReader(book, u.searchControls(), s.failure, hurryUp)
	reader.OnShown = func(span reading.Span) {
		u.phone.Touch()
		shown(span)
	}
	s.content, s.back, s.key = reader.Container, reader.Back, reader.TypedKey
	s.update = func(v phone.View) { hurryUp.Set(widgets.Warn, phonewords.HurryUp(v)) }
	return s, reader
}

func (u *ui) searchControls() widgets.BookControls {
	field := u.entry(mobile.SingleLineKeyboard, "")
	return widgets.BookControls{
		Field: field, Entry: &field.Entry, Leave: u.goBack,
		Button: func(label string, icon fyne.Resource, tapped func()) fyne.CanvasObject {
			return either(label == "", u.quiet, u.secondary)(label, tapped).with(icon)
		},
		Focus: func(field fyne.Focusable) {
			if field != nil {
				u.canvas.Focus(field)
			} else {
				u.canvas.Unfocus()
				u.takeFocus()
			}
		},
	}
}
