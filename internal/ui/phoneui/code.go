package phoneui

import (
	"strings"
	"time"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/container"
	"fyne.io/fyne/v2/layout"
	"fyne.io/fyne/v2/theme"

	"github.com/pulse-qr/pulse-qr/internal/link/watcher"
	"github.com/pulse-qr/pulse-qr/internal/phone"
	"github.com/pulse-qr/pulse-qr/internal/ui/qrview"
	"github.com/pulse-qr/pulse-qr/internal/ui/widgets"
)

// codeWords are what surrounds a code.
type codeWords struct {
	title, subject string
	step, hint     string
	warning        string
	left           time.Duration
	main, other    action
}

type action struct {
	label string
	do    func()
}

func (u *ui) codeWords(v phone.View) codeWords {
	w := codeWords{
		step: either(inStand(v), "Keep this facing the webcam", "Turn this to the webcam"),
		main: action{"Done", u.deliberate(func() error {
			u.phone.Dismiss()
			return nil
		})},
	}
	thenScan := func(what string) string { return when(!inStand(v), "Then scan the workstation for "+what+".") }
	switch act := v.Act; {
	case v.Pairing != nil:
		w.title, w.subject = "Pair this phone", "with "+v.Pairing.Workstation
		w.hint, w.warning, w.main.label = thenScan("the groups to compare"), v.Pairing.Warning, "Cancel"
	case v.Proposal != nil:
		w.title, w.subject = "Hand over the ticket", "for "+v.Proposal.Delegate+" on "+v.Proposal.Workstation
		w.hint = "It works once the workstation has read it."
	case v.Revoke != nil:
		w.title, w.subject = "Revoked on this phone", "for "+v.Revoke.Delegate+" on "+v.Revoke.Workstation
		w.step = "Turn the webcam on, and show it this"
		w.hint = "On the workstation, choose “Scan a revoke” or type listen. " + thenScan("its word")
		w.warning, w.main.label = strings.TrimSpace("Not yet acknowledged. "+v.Revoke.Problem), "Later"
	case v.List != nil:
		w.title, w.subject = either(v.List.Stage == phone.Denied, "Denied", "Approved"), v.List.Summary
		w.hint, w.left, w.warning = v.List.Hint, v.List.Left, u.obstacle(v.List.Problem)
		if v.List.Stage == phone.Approved {
			w.other = action{"Take back", func() { u.open(u.takeBack()) }}
		}
	case act.Stage == phone.Denied:
		w.title, w.subject, w.hint = "Denied", subjectOf(act), "The workstation then stops waiting."
		w.warning = act.Caution
	default:
		w.title, w.subject, w.hint = "Approved", subjectOf(act), thenScan("a receipt")
		w.left, w.warning = act.Left, u.obstacle(act.Problem)
		w.other = action{"Take back", u.deliberate(func() error { return u.phone.Deny(act.ID) })}
		if v.Frame.Text == "" {
			w.title, w.step, w.hint = "Approval paused", "", ""
		}
	}
	return w
}

func subjectOf(act *phone.ActView) string {
	return when(act.Amount != "", act.Amount+" · ") + act.Form.Route + " · " + act.Workstation
}

// codeScreen is dark in any theme, so that the webcam exposes for the code.
// There is only ever one, as Fyne loads its fonts again for each override.
type codeScreen struct {
	screen
	words codeWords
}

func (u *ui) newCodeScreen() *codeScreen {
	c := &codeScreen{}
	title, subject := widgets.Title("").Centered(), widgets.Body("").Toned(widgets.Muted).Centered()
	step, hint := widgets.Heading("").Centered(), widgets.Body("").Toned(widgets.Muted).Centered()
	left, bar := widgets.Strong("").Mono().Unwrapped(), widgets.NewBar()
	countdown := widgets.Row(widgets.Gap, widgets.Caption("Valid for").Unwrapped(), widgets.Grow(bar), left)
	code, preview, warning := qrview.NewCode(), qrview.NewPreview(false), widgets.NewBanner()
	main, other := u.secondary("", func() { c.words.main.do() }), u.secondary("", func() { c.words.other.do() })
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
			c.words.main.do()
		}
	}
	c.see = func(sight watcher.Sight) {
		if preview.Visible() {
			preview.SetSight(sight)
		}
	}
	var whole time.Duration
	c.update = func(v phone.View) {
		w := u.codeWords(v)
		if w.left > c.words.left+time.Second || w.left > whole {
			whole = w.left
		}
		if w.title != c.words.title {
			u.shownAt = time.Now() // to the owner, this is a new screen
		}
		title.Set(w.title)
		subject.Set(widgets.Legible(w.subject))
		step.SetOrHide(w.step)
		hint.SetOrHide(w.hint)
		warning.Set(widgets.Warn, w.warning)
		widgets.Show(countdown, w.left > 0)
		left.Set(widgets.Countdown(w.left))
		bar.Set(either(w.left <= hurry, widgets.Warn, widgets.Accent), w.left.Seconds(), whole.Seconds())
		main.set(w.main.label)
		other.set(w.other.label)
		if w.other.label != c.words.other.label {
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
