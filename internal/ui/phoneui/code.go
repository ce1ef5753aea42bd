package phoneui

import (
	"strings"
	"time"

	"fyne.io/fyne/v2/container"
	"fyne.io/fyne/v2/theme"

	"github.com/pulse-qr/pulse-qr/internal/eye"
	"github.com/pulse-qr/pulse-qr/internal/phone"
	"github.com/pulse-qr/pulse-qr/internal/ui/look"
	"github.com/pulse-qr/pulse-qr/internal/ui/qrview"
)

func showsCode(v phone.View) bool {
	return v.Pairing != nil ||
		v.Proposal != nil && v.Proposal.Granted && !v.Proposal.Enrolled ||
		v.Act != nil && (v.Act.Stage == phone.Approved || v.Act.Stage == phone.Denied) ||
		v.Revoke != nil && !v.Revoke.Acknowledged
}

// codeWords are what surrounds a code.
type codeWords struct {
	title, subject, hint string
	pairingCode, warning string
	left                 time.Duration
	main, other          action
}

type action struct {
	label string
	do    func()
}

func (u *ui) codeWords(v phone.View) codeWords {
	show := either(inStand(v), "Keep this screen facing the webcam.", "Turn this screen to the webcam.")
	done := action{"Done", u.dismiss}
	switch {
	case v.Pairing != nil:
		return codeWords{
			title: "Pair this phone", subject: "with " + v.Pairing.Workstation,
			hint:        show + " The workstation then shows a code. Is it this one?",
			pairingCode: v.Pairing.Code,
			warning: when(v.Pairing.Again, "Already paired: pairing again revokes its tickets. ") +
				when(v.Pairing.NameTaken, "Another paired workstation has this name."),
			main:  action{"The codes match", u.deliberate(func() error { return u.phone.ConfirmPairing(v.Pairing.Code) })},
			other: action{"Cancel", u.dismiss},
		}
	case v.Proposal != nil:
		return codeWords{
			title: "Hand over the ticket", subject: v.Proposal.Delegate + " on " + v.Proposal.Workstation,
			hint: show + " The ticket works once the workstation has read it.", main: done,
		}
	case v.Revoke != nil:
		return codeWords{
			title: "Revoked on this phone", subject: v.Revoke.Delegate + " on " + v.Revoke.Workstation,
			hint:    show + either(inStand(v), "", " Then point the camera at the workstation, to get its word."),
			warning: "Not yet acknowledged by the workstation.", main: action{"Later", u.dismiss},
		}
	}
	act := v.Act
	words := codeWords{title: "Approved", subject: strings.TrimSpace(amountOf(act) + "  " + act.Form.Route), hint: show, main: done}
	words.subject += " on " + act.Workstation
	if act.Stage == phone.Denied {
		words.title, words.hint = "Denied", show+" The workstation then stops waiting."
		words.warning = when(act.Reserved, "If the workstation has already read your approval, this cannot undo it.")
		return words
	}
	words.left, words.warning = act.Left, u.obstacle(act.Problem)
	words.hint += either(inStand(v), "", " For a receipt, point the camera at the workstation afterwards.")
	words.other = action{"Take back", u.deliberate(func() error { return u.phone.Deny(act.ID) })}
	return words
}

// codeScreen is dark in any theme, so that the webcam exposes for the code.
// There is only ever one, as Fyne loads its fonts again for each override.
type codeScreen struct {
	screen
	words codeWords
}

func (u *ui) newCodeScreen() *codeScreen {
	c := &codeScreen{}
	title, subject, hint := look.Title("").Centered(), look.Body("").Toned(look.Muted).Centered(), look.Body("").Centered()
	pairingCode, left, bar := look.Title("").Mono().Centered(), look.Strong("").Mono().Unwrapped(), look.NewBar()
	countdown := look.Row(look.Gap, look.Caption("Valid for").Unwrapped(), look.Grow(bar), left)
	code, preview, warning := qrview.NewCode(), qrview.NewPreview(false), look.NewBanner()
	main, other := u.primary("", func() { c.words.main.do() }), u.secondary("", func() { c.words.other.do() })
	actions := container.NewGridWithRows(1, other, main)

	c.failure = look.NewBanner()
	content := look.Column(0,
		inset(margin, look.Gap, margin, look.Column(0, title, subject)),
		look.Grow(code, preview),
		inset(look.Gap, margin, margin, look.Column(look.Gap, countdown, hint, pairingCode, warning, c.failure, actions)))
	c.content = container.NewThemeOverride(look.Fill(theme.ColorNameBackground, content), look.Only(theme.VariantDark))
	c.back = u.dismiss
	c.enter = func() {
		if c.words.pairingCode == "" {
			u.dismiss()
		}
	}
	c.see = func(sight eye.Sight) {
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
		title.Set(w.title)
		subject.Set(look.Legible(w.subject))
		hint.Set(w.hint)
		pairingCode.SetOrHide(inTwoRows(w.pairingCode))
		warning.Set(look.Warn, strings.TrimSpace(w.warning))
		look.Show(countdown, w.left > 0)
		left.Set(look.Countdown(w.left))
		bar.Set(either(w.left <= hurry, look.Warn, look.Accent), w.left.Seconds(), whole.Seconds())
		main.set(w.main.label)
		other.set(w.other.label)
		if w.other.label != c.words.other.label {
			actions.Refresh()
		}
		// A paused approval has no code until the camera finds the workstation again.
		code.SetFrame(v.Frame)
		look.Show(preview, v.Frame.Text == "")
		c.words = w
	}
	return c
}

func inTwoRows(code string) string {
	if code == "" {
		return ""
	}
	return code[:len(code)/2] + "\n" + code[len(code)/2+1:]
}
