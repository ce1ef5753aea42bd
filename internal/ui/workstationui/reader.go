package workstationui

import (
	"slices"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/container"
	"fyne.io/fyne/v2/widget"

	"github.com/pulse-qr/pulse-qr/internal/act/overview"
	"github.com/pulse-qr/pulse-qr/internal/act/reading"
	"github.com/pulse-qr/pulse-qr/internal/ui/widgets"
)

// overviewParts are what the phone shows under an act's lead, but for what only the phone knows.
func overviewParts(o *overview.Overview) []fyne.CanvasObject {
	alarms, others := overview.SplitAlarms(o.Warnings)
	return slices.Concat(
		widgets.Warnings(alarms), widgets.NotShown(o.NotShown), widgets.Warnings(others), widgets.Findings(o.Findings),
		widgets.Why(o.Why))
}

// contents is the card that leads from a sheet into a book.
func (u *ui) contents(o *overview.Overview) []fyne.CanvasObject {
	pressable := func(row fyne.CanvasObject, tapped func()) *fyne.Container {
		return container.NewStack(widgets.NewButton("", nil, tapped).As(widget.LowImportance), row)
	}
	return widgets.Contents(o, pressable, func(place *reading.Place) {
		from, controls := u.sheet, u.searchControls()
		controls.Leave = func() { u.open(from) }
		reader := widgets.NewBookReader(o.Book, controls)
		reader.Open(place)
		u.open(&sheet{
			content: widgets.Pad(widgets.Gap, reader.Container), readOnly: true,
			submit: func() {}, cancel: reader.Back, key: reader.TypedKey,
		})
	})
}

func (u *ui) searchControls() widgets.BookControls {
	field := u.newInput("", "").entry
	return widgets.BookControls{
		Field: field, Entry: &field.Entry, Focus: u.focus,
		Button: func(label string, icon fyne.Resource, tapped func()) fyne.CanvasObject {
			return widgets.NewButton(label, icon, tapped)
		},
	}
}

func (u *ui) focus(field fyne.Focusable) {
	if field == nil {
		u.window.Canvas().Unfocus()
	} else {
		u.window.Canvas().Focus(field)
	}
}
