package widgets

import (
	"math"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/canvas"
	"fyne.io/fyne/v2/container"
	"fyne.io/fyne/v2/theme"
	"fyne.io/fyne/v2/widget"
)

const barHeight = 8

// Bar shows a share: of time left, of a budget, or of frames read. Put the figure in words beside it.
type Bar struct {
	widget.BaseWidget
	share float32
	tone  Tone
}

// NewBar returns an empty Bar.
func NewBar() *Bar {
	b := &Bar{tone: Accent}
	b.ExtendBaseWidget(b)
	return b
}

// Set fills the bar to part of whole.
func (b *Bar) Set(tone Tone, part, whole float64) {
	const steps = 200 // finer changes are not worth a repaint
	share := float32(0)
	if whole > 0 {
		share = float32(math.Ceil(steps*min(max(part/whole, 0), 1)) / steps)
	}
	if share != b.share || tone != b.tone {
		b.share, b.tone = share, tone
		b.Refresh()
	}
}

// CreateRenderer implements fyne.Widget.
func (b *Bar) CreateRenderer() fyne.WidgetRenderer {
	r := &barRenderer{
		bar:   b,
		track: &canvas.Rectangle{CornerRadius: barHeight / 2},
		level: &canvas.Rectangle{CornerRadius: barHeight / 2},
	}
	r.WidgetRenderer = widget.NewSimpleRenderer(container.NewWithoutLayout(r.track, r.level))
	r.Refresh()
	return r
}

type barRenderer struct {
	fyne.WidgetRenderer
	bar          *Bar
	track, level *canvas.Rectangle
}

func (r *barRenderer) MinSize() fyne.Size { return fyne.NewSize(4*barHeight, barHeight) }

func (r *barRenderer) Layout(size fyne.Size) {
	r.WidgetRenderer.Layout(size)
	r.track.Resize(size)
	r.level.Resize(fyne.NewSize(max(size.Width*r.bar.share, size.Height), size.Height))
}

func (r *barRenderer) Refresh() {
	r.track.FillColor = theme.ColorForWidget(theme.ColorNameButton, r.bar)
	r.level.FillColor, r.level.Hidden = theme.ColorForWidget(r.bar.tone.Color(), r.bar), r.bar.share == 0
	r.Layout(r.bar.Size())
	r.WidgetRenderer.Refresh()
}
