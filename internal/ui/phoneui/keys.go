package phoneui

import (
	"math"
	"slices"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/driver/mobile"
	"fyne.io/fyne/v2/widget"

	"github.com/pulse-qr/pulse-qr/internal/ui/widgets"
)

// The app as a whole holds the focus until Tab moves it, and controls pass on the keys they have no use for.

func (u *ui) takeFocus() {
	switch _, typingElsewhere := u.canvas.Focused().(*widget.Entry); {
	case byTouch():
		u.canvas.Unfocus() // any focus would raise the keyboard
	case typingElsewhere:
	case u.shown.first != nil:
		u.canvas.Focus(u.shown.first)
	default:
		u.canvas.Focus(u)
	}
}

func (u *ui) Tapped(*fyne.PointEvent) {
	u.phone.Touch()
	if !byTouch() {
		u.canvas.Focus(u)
	}
}

func (*ui) FocusGained()   {}
func (*ui) FocusLost()     {}
func (*ui) TypedRune(rune) {}

func (u *ui) KeyDown(key *fyne.KeyEvent) { u.holdKey(key, true) }
func (u *ui) KeyUp(key *fyne.KeyEvent)   { u.holdKey(key, false) }

func (u *ui) holdKey(key *fyne.KeyEvent, down bool) {
	if s := u.shown.slider; s != nil && key.Name == fyne.KeyRight {
		s.hold(down)
	}
}

func (u *ui) TypedKey(key *fyne.KeyEvent) {
	u.phone.Touch()
	switch s := u.shown; key.Name {
	case fyne.KeyEscape, mobile.KeyBack:
		if s.back != nil {
			s.back()
		} else if system, ok := fyne.CurrentApp().Driver().(mobile.Driver); ok {
			system.GoBack()
		}
	case fyne.KeyReturn, fyne.KeyEnter:
		if s.enter != nil {
			s.enter()
		}
	case fyne.KeyRight:
		if s.slider != nil {
			s.slider.step()
		}
	default:
		if s.reader != nil {
			scrollByKey(s.reader, key.Name)
		} else if s.key != nil {
			s.key(key.Name)
		}
	}
}

func scrollByKey(r *widgets.Reader, key fyne.KeyName) {
	const line, all = 48, math.MaxFloat32
	page := pageOf(r)
	if distance, scrolls := map[fyne.KeyName]float32{
		fyne.KeyDown: line, fyne.KeyPageDown: page, fyne.KeySpace: page, fyne.KeyEnd: all,
		fyne.KeyUp: -line, fyne.KeyPageUp: -page, fyne.KeyHome: -all,
	}[key]; scrolls {
		r.ScrollBy(distance)
	}
}

// pageOf leaves an overlap, so that no row is skipped.
func pageOf(r *widgets.Reader) float32 { return r.Size().Height * 0.85 }

// reveal scrolls to a control that has got the focus. The footer's are always in view.
func (u *ui) reveal(control fyne.CanvasObject) {
	r := u.shown.reader
	if r == nil || holds(u.shown.content, control) {
		return
	}
	place := fyne.CurrentApp().Driver().AbsolutePositionForObject
	top := place(control).Y - place(r).Y - 2*margin
	if bottom := top + control.Size().Height + 3*margin - r.Size().Height; top < 0 {
		r.ScrollBy(top)
	} else if bottom > 0 {
		r.ScrollBy(bottom)
	}
}

// holds looks through containers, but not into widgets such as a Reader.
func holds(parent, control fyne.CanvasObject) bool {
	if c, ok := parent.(*fyne.Container); ok {
		return slices.ContainsFunc(c.Objects, func(child fyne.CanvasObject) bool { return holds(child, control) })
	}
	return parent == control
}
