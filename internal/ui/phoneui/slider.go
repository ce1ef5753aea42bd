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
	// fingerPatience is how long a finger may rest midway. A cancelled touch looks just the same.
	fingerPatience = 5 * time.Second
	// longestStep is the share of the track that a finger can cross between two reports.
	longestStep = 0.5
	// widestArc is how far above or below the track's middle a thumb may stray.
	widestArc = 2 * sliderHeight
	// backGesture is the edge of the screen that Android keeps for Back: 30 dp, or up to 38 of Fyne's units.
	backGesture = 40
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
	stroke   *stroke // nil unless the knob is gripped
	coasting bool    // Fyne is still sending a flick's momentum
	keyHeld  bool
	moves    int // so far, by which a timer knows whether one came after it
}

func newSlider(label string, slid func()) *slider {
	s := &slider{label: label, slid: slid}
	s.ExtendBaseWidget(s)
	return s
}

func (s *slider) Disable() {
	s.stroke, s.keyHeld, s.progress = nil, false, 0
	s.DisableableWidget.Disable()
}

// Resize ends a slide, since after a rotation the finger is somewhere else on the track.
func (s *slider) Resize(size fyne.Size) {
	if size != s.Size() {
		s.release()
	}
	s.DisableableWidget.Resize(size)
}

func (s *slider) grip(at fyne.Position, byFinger bool) {
	s.release()
	if !s.Disabled() && at.X <= 1.5*sliderHeight {
		s.stroke = newStroke(at, byFinger)
	}
}

func (s *slider) release() {
	s.stroke = nil
	s.moves++
	s.moveTo(0)
}

func (s *slider) MouseDown(e *desktop.MouseEvent) { s.grip(e.Position, false) }
func (s *slider) MouseUp(*desktop.MouseEvent)     { s.release() }
func (s *slider) TouchDown(e *mobile.TouchEvent)  { s.grip(e.Position, true) }
func (s *slider) TouchUp(*mobile.TouchEvent)      { s.release() }

// TouchCancel comes when the finger strays off the track, which a thumb's arc does.
func (s *slider) TouchCancel(*mobile.TouchEvent) {
	if s.progress == 0 {
		s.release()
	}
}

// DragEnd comes late after a flick, when the next slide may be under way.
func (s *slider) DragEnd() {
	if !s.coasting {
		s.release()
	}
	s.coasting = false
}

func (s *slider) Dragged(e *fyne.DragEvent) {
	if byTouch() && isMomentum(e) {
		if !s.coasting {
			s.release()
		}
		s.coasting = true
		return
	}
	stroke := s.stroke
	if stroke == nil || !stroke.follow(e, s.Size()) || e.Dragged.IsZero() {
		return
	}
	if stroke.byFinger {
		// No finger does either. iOS can give one finger another's number, and a rotation turns the axes.
		leaps := abs(e.Dragged.DX) > longestStep*s.Size().Width
		if leaps || abs(stroke.at.Y-sliderHeight/2) > widestArc {
			s.release()
			return
		}
		s.releaseAfter(fingerPatience)
	}
	s.moveTo((stroke.at.X - stroke.from.X) / (s.Size().Width - max(sliderHeight, stroke.from.X)))
}

// releaseAfter lets the knob go back, unless it is moved or gripped again first.
func (s *slider) releaseAfter(patience time.Duration) {
	s.moves++
	move := s.moves
	time.AfterFunc(patience, func() {
		fyne.Do(func() {
			if move == s.moves {
				s.release()
			}
		})
	})
}

func (s *slider) hold(down bool) { s.keyHeld = down && !s.Disabled() }

// step is a press of the key, or a repeat of one made on this slider.
func (s *slider) step() {
	if !s.keyHeld {
		return
	}
	s.releaseAfter(keyPatience)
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
