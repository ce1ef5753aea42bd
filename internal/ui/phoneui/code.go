package phoneui

import (
	"time"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/container"
	"fyne.io/fyne/v2/layout"
	"fyne.io/fyne/v2/theme"

	"github.com/pulse-qr/pulse-qr/internal/link/watcher"
	"github.com/pulse-qr/pulse-qr/internal/phone"
	"github.com/pulse-qr/pulse-qr/internal/ui/phonewords"
	"github.com/pulse-qr/pulse-qr/internal/ui/qrview"
	"github.com/pulse-qr/pulse-qr/internal/ui/widgets"
)

// codeScreen is dark in any theme, so that the webcam exposes for the code.
// There is only ever one, as Fyne loads its fonts again for each override.
type codeScreen struct {
	screen
	words phonewords.Code
}

// onTakeBack denies the act on show, or asks which of a list.
func (u *ui) onTakeBack() {
	if act := u.view.Act; u.view.List != nil {
		u.open(u.takeBack())
	} else if act != nil {
		u.deliberate(func() error { return u.phone.Deny(act.ID) })()
	}
}

func (u *ui) newCodeScreen() *codeScreen {
	c := &codeScreen{}
	title, subject := widgets.Title("").Centered(), widgets.Body("").Toned(widgets.Muted).Centered()
	step, hint := widgets.Heading("").Centered(), widgets.Body("").Toned(widgets.Muted).Centered()
	left, bar := widgets.Strong("").Mono().Unwrapped(), widgets.NewBar()
	countdown := widgets.Row(widgets.Gap, widgets.Caption("Valid for").Unwrapped(), widgets.Grow(bar), left)
	code, preview, warning := qrview.NewCode(), qrview.NewPreview(false), widgets.NewBanner()
	done := u.deliberate(func() error {
		u.phone.Dismiss()
		return nil
	})
	main, other := u.secondary("", done), u.secondary("", u.onTakeBack)
	actions := container.NewGridWithRows(1, other, main)

	c.failure = widgets.NewBanner()
	content := widgets.Column(0,
		inset(margin, widgets.Gap, margin, widgets.Column(0, title, subject)),
		widgets.Grow(container.New(shrinkable{layout.NewStackLayout()}, code, preview)),
		inset(widgets.Gap, margin, margin, widgets.Column(widgets.Gap, countdown,
			widgets.Column(2, step, hint), warning, c.failure, actions)))
	c.content = widgets.Dark(widgets.Fill(theme.ColorNameBackground, content))
	c.back = u.dismiss
	c.enter = func() {
		if u.view.Pairing == nil {
			done()
		}
	}
	c.see = func(sight watcher.Sight) {
		if preview.Visible() {
			preview.SetSight(sight)
		}
	}
	var whole time.Duration
	c.update = func(v phone.View) {
		w := phonewords.AroundCode(v, u.sight.Err)
		if w.Left > c.words.Left+time.Second || w.Left > whole {
			whole = w.Left
		}
		if w.Title != c.words.Title {
			u.shownAt = time.Now() // to the owner, this is a new screen
		}
		title.Set(w.Title)
		subject.Set(widgets.Legible(w.Subject))
		step.SetOrHide(w.Step)
		hint.SetOrHide(w.Hint)
		warning.Set(widgets.Warn, w.Warning)
		widgets.Show(countdown, w.Left > 0)
		left.Set(widgets.Countdown(w.Left))
		bar.Set(either(w.Left <= phonewords.Hurry, widgets.Warn, widgets.Accent), w.Left.Seconds(), whole.Seconds())
		main.set(w.Done)
		other.set(w.TakeBack)
		if w.TakeBack != c.words.TakeBack {
			actions.Refresh()
		}
		// A paused approval has no code until the camera finds the workstation again.
		code.SetFrame(v.Frame)
		widgets.Show(preview, v.Frame.Text == "")
		c.words = w
	}
	return c
}

// shrinkable is a stack with no minimum size. It lets the code shrink on a
// small screen, before the buttons are pushed off it.
type shrinkable struct{ stack }

type stack = fyne.Layout

func (shrinkable) MinSize([]fyne.CanvasObject) fyne.Size { return fyne.Size{} }
