package phoneui

import (
	"fmt"

	"fyne.io/fyne/v2"

	"github.com/pulse-qr/pulse-qr/internal/link/watcher"
	"github.com/pulse-qr/pulse-qr/internal/phone"
	"github.com/pulse-qr/pulse-qr/internal/ui/qrview"
	"github.com/pulse-qr/pulse-qr/internal/ui/widgets"
)

// arriving stands in the slider's place while an act's documents come in. It has a viewfinder to aim by.
type arriving struct {
	*fyne.Container
	preview        *qrview.Preview
	words, percent *widgets.Text
	bar            *widgets.Bar
}

func newArriving() *arriving {
	a := &arriving{
		preview: qrview.NewPreview(false), bar: widgets.NewBar(),
		words: widgets.Caption(""), percent: widgets.Strong("").Mono().Unwrapped(),
	}
	finder := sized(96, a.preview)
	progress := widgets.Column(widgets.Tight, a.words, widgets.Row(8, widgets.Grow(a.bar), a.percent))
	a.Container = widgets.Row(widgets.Gap, finder, widgets.Grow(progress))
	a.Hide()
	return a
}

func (a *arriving) set(transfer *phone.Transfer) {
	widgets.Show(a.Container, transfer != nil)
	if transfer != nil {
		a.words.Set(transfer.Words)
		a.percent.Set(fmt.Sprintf("%d%%", transfer.Percent))
		a.bar.Set(widgets.Accent, float64(transfer.Percent), 100)
	}
}

func (a *arriving) see(sight watcher.Sight) {
	if a.Visible() {
		a.preview.SetSight(sight)
	}
}
