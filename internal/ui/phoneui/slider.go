package phoneui

import (
	"time"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/canvas"
	"fyne.io/fyne/v2/container"
	"fyne.io/fyne/v2/driver/desktop"
	"fyne.io/fyne/v2/driver/mobile"
	"fyne.io/fyne/v2/theme"
	"fyne.io/fyne/v2/widget"

	"github.com/pulse-qr/pulse-qr/internal/ui/widgets"
)

const (
	sliderHeight = 60
	knobGap      = 4
	// farEnough is the share of the track that signs, so that a thumb need not reach its very end.
	farEnough = 0.9
	keySteps  = 4
	// keyPatience is how long to wait for a held key to repeat. It is longer than a keyboard's first delay.
	keyPatience = 1200 * time.Millisecond
)

// slider is slid from end to end to sign something. Unlike a long press, that
// takes no waiting, and cannot finish by itself if the system loses the touch.
//
// Only a gesture that began on this slider, while it was enabled, moves it.
type slider struct {
	widget.DisableableWidget
	label string
	slid  func()

	progress float32
	gripped  bool
	gripAt   float32
	keyHeld  bool
	steps    int // key presses so far, by which a timer knows whether one came after it
}

func newSlider(label string, slid func()) *slider {
	s := &slider{label: label, slid: slid}
	s.ExtendBaseWidget(s)
	return s
}

func (s *slider) Disable() {
	s.gripped, s.keyHeld, s.progress = false, false, 0
	s.DisableableWidget.Disable()
}

func (s *slider) grip(at fyne.Position) {
	s.release()
	s.gripped, s.gripAt = !s.Disabled() && at.X <= 1.5*sliderHeight, at.X
}

func (s *slider) release() {
	s.gripped = false
	s.moveTo(0)
}

func (s *slider) MouseDown(e *desktop.MouseEvent) { s.grip(e.Position) }
func (s *slider) MouseUp(*desktop.MouseEvent)     { s.release() }
func (s *slider) TouchDown(e *mobile.TouchEvent)  { s.grip(e.Position) }
func (s *slider) TouchUp(*mobile.TouchEvent)      { s.release() }
func (s *slider) DragEnd()                        { s.release() }

// TouchCancel comes when the finger strays off the track, which a thumb's arc does.
func (s *slider) TouchCancel(*mobile.TouchEvent) {
	if s.progress == 0 {
		s.release()
	}
}

// Dragged goes by position, since a handset keeps sending distances after a flick.
func (s *slider) Dragged(e *fyne.DragEvent) {
	if s.gripped {
		s.moveTo((e.Position.X - s.gripAt) / (s.Size().Width - max(sliderHeight, s.gripAt)))
	}
}

func (s *slider) hold(down bool) { s.keyHeld = down && !s.Disabled() }

// step is a press of the key, or a repeat of one made on this slider.
func (s *slider) step() {
	if !s.keyHeld {
		return
	}
	s.steps++
	step := s.steps
	time.AfterFunc(keyPatience, func() {
		fyne.Do(func() {
			if step == s.steps && !s.gripped {
				s.moveTo(0)
			}
		})
	})
	s.moveTo(s.progress + 1.0/keySteps)
}

func (s *slider) moveTo(progress float32) {
	if progress >= farEnough {
		s.keyHeld = false
		s.release()
		s.slid()
		return
	}
	progress = max(progress, 0)
	if progress != s.progress {
		s.progress = progress
		s.Refresh()
	}
}

func (s *slider) CreateRenderer() fyne.WidgetRenderer {
	r := &sliderRenderer{
		slider: s,
		track:  &canvas.Rectangle{CornerRadius: sliderHeight / 2},
		knob:   &canvas.Rectangle{CornerRadius: sliderHeight/2 - knobGap},
		arrow:  widget.NewIcon(nil),
		label:  widgets.Strong(s.label).Centered().Unwrapped(),
		hint:   widgets.Caption("or hold the right arrow key").Centered().Unwrapped(),
	}
	r.hint.Hidden = byTouch()
	r.words = widgets.Column(0, r.label, r.hint)
	r.WidgetRenderer = widget.NewSimpleRenderer(container.NewWithoutLayout(r.track, r.words, r.knob, r.arrow))
	r.Refresh()
	return r
}

type sliderRenderer struct {
	fyne.WidgetRenderer
	slider      *slider
	track, knob *canvas.Rectangle
	arrow       *widget.Icon
	label, hint *widgets.Text
	words       *fyne.Container
}

func (r *sliderRenderer) MinSize() fyne.Size { return fyne.NewSize(4*sliderHeight, sliderHeight) }

func (r *sliderRenderer) Layout(size fyne.Size) {
	const arrow = 26
	r.WidgetRenderer.Layout(size)
	r.track.Resize(size)
	height := r.words.MinSize().Height
	r.words.Resize(fyne.NewSize(size.Width-2*sliderHeight, height))
	r.words.Move(fyne.NewPos(sliderHeight, (size.Height-height)/2))
	reach := r.slider.progress * (size.Width - sliderHeight)
	r.knob.Resize(fyne.NewSize(sliderHeight-2*knobGap+reach, sliderHeight-2*knobGap))
	r.knob.Move(fyne.NewSquareOffsetPos(knobGap))
	r.arrow.Resize(fyne.NewSquareSize(arrow))
	r.arrow.Move(fyne.NewSquareOffsetPos((sliderHeight-arrow)/2).AddXY(reach, 0))
}

func (r *sliderRenderer) Refresh() {
	off := r.slider.Disabled()
	r.track.FillColor = theme.Color(either(off, theme.ColorNameDisabledButton, theme.ColorNameSelection))
	r.knob.FillColor = theme.Color(either(off, theme.ColorNameDisabled, theme.ColorNamePrimary))
	r.arrow.Resource = theme.NewColoredResource(either(off, lockIcon, theme.NavigateNextIcon()),
		theme.ColorNameForegroundOnPrimary)
	r.label.Toned(either(off, widgets.Muted, widgets.Accent))
	r.Layout(r.slider.Size())
	r.WidgetRenderer.Refresh()
}
