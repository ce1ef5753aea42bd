package widgets

import (
	"time"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/container"
	"fyne.io/fyne/v2/driver/desktop"
	"fyne.io/fyne/v2/widget"
)

// explainer lies over a badge that has an ⓘ, and says what the badge means when pressed.
type explainer struct {
	widget.BaseWidget
	title, meaning string
}

func newExplainer() *explainer {
	e := &explainer{}
	e.Hidden = true
	e.ExtendBaseWidget(e)
	return e
}

func (e *explainer) CreateRenderer() fyne.WidgetRenderer {
	return widget.NewSimpleRenderer(container.NewStack())
}

func (*explainer) Cursor() desktop.Cursor { return desktop.PointerCursor }

func (e *explainer) Tapped(*fyne.PointEvent) {
	const widest, readingTime = 320, 15 * time.Second
	driver := fyne.CurrentApp().Driver()
	screen := driver.CanvasForObject(e)
	if screen == nil {
		return
	}
	card := Pad(Gap, Column(Tight, Strong(e.title), Body(e.meaning)))
	width := min(widest, screen.Size().Width-2*Wide)
	card.Resize(fyne.NewSize(width, card.MinSize().Height)) // the text wraps, and only then has its height
	popUp := widget.NewPopUp(container.NewGridWrap(fyne.NewSize(width, card.MinSize().Height), card), screen)
	popUp.ShowAtPosition(driver.AbsolutePositionForObject(e).AddXY(0, e.Size().Height+Tight))
	// Left alone, it must not stay over a code or an act that comes later.
	time.AfterFunc(readingTime, func() {
		fyne.Do(func() {
			if screen.Overlays().Top() == popUp {
				popUp.Hide()
			}
		})
	})
}
