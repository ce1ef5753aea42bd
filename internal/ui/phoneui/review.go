package phoneui

import (
	"cmp"
	"time"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/theme"
	"fyne.io/fyne/v2/widget"

	"github.com/pulse-qr/pulse-qr/internal/act/outcome"
	"github.com/pulse-qr/pulse-qr/internal/act/payload"
	"github.com/pulse-qr/pulse-qr/internal/phone"
	"github.com/pulse-qr/pulse-qr/internal/phone/heartrate"
	"github.com/pulse-qr/pulse-qr/internal/ui/widgets"
)

// hurry is when a countdown starts to warn.
const hurry = 10 * time.Second

// review is the approval screen.
func (u *ui) review() *screen {
	act := u.view.Act
	left, budget := widgets.Strong("").Unwrapped(), widgets.Body("")
	lapsed, problem := widgets.NewBanner(), widgets.NewBanner()
	seenBefore, held := widgets.NewBanner(), widgets.NewBanner()
	mode := modeBadge(act.Heartbeat)
	head := widgets.Column(widgets.Gap,
		headline(act.Title, act.Amount, act.Form.Practice, mode), lapsed,
		banner(widgets.Bad, act.MayRepeat), seenBefore,
		facts(append(parties(act.Workstation, act.Delegate), fixedFact("Route", act.Form.Route),
			fact(act.RemainderLabel, budget))...), held)
	reader := widgets.NewReader(margin, head, act.Act.Lines, act.Act.Batch)
	sign := u.signature(reader, "Slide to approve", func() error { return u.phone.Approve(act.ID) })
	sign.onRead = func() {
		if shown := u.view.Act; shown != nil && shown.Unread {
			u.phone.MarkRead(act.ID)
		}
	}
	strap := u.primary("", func() { u.open(u.strapPage()) }).with(heartIcon)
	deny := u.secondary("Deny", u.deliberate(func() error { return u.phone.Deny(act.ID) }))

	clockIcon := widget.NewIcon(theme.NewColoredResource(theme.HistoryIcon(), widgets.ColorMuted))
	clock := inset(0, 0, widgets.Gap, widgets.Row(widgets.Tight, clockIcon, left))
	s := frame(header(u.closer(), "Approve this?", clock), reader, problem, strap, sign.Container, deny)
	s.back, s.slider = u.dismiss, sign.slider
	s.update = func(v phone.View) {
		act := v.Act
		widgets.Show(clock, act.Left > 0)
		left.Toned(either(act.Left <= hurry, widgets.Warn, widgets.Plain)).Set(widgets.Countdown(act.Left))
		budget.Set(act.Remainder)
		seenBefore.Set(widgets.Warn, act.SeenBefore)
		held.Set(widgets.Muted, act.Held)
		lapsed.Set(widgets.Accent, act.Caution)
		if act.Heartbeat {
			mode.Set(either(act.HeartbeatPasses, widgets.Good, widgets.Warn),
				either(act.HeartbeatPasses, "HEARTBEAT", "NO HEARTBEAT"))
		}
		problem.Set(widgets.Warn, u.obstacle(act.Problem))
		strap.set(when(act.Heartbeat && !act.HeartbeatPasses, strapStep(v)))
		sign.allow(act.Approvable)
	}
	return s
}

func (u *ui) closer() *button { return u.quiet("", u.dismiss).with(theme.CancelIcon()) }

// obstacle words a task's problem. It adds the camera's error, if any, which may be the cause.
func (u *ui) obstacle(problem string) string {
	if problem != "" && u.sight.Err != nil {
		return widgets.Sentence(problem) + " " + widgets.Problem(u.sight.Err)
	}
	return widgets.Sentence(problem)
}

func strapStep(v phone.View) string {
	return either(v.Strap.State == heartrate.Idle, "Connect your strap", "Check your strap")
}

// headline leads with the amount, if there is one.
func headline(title, amount string, practice bool, badges ...fyne.CanvasObject) fyne.CanvasObject {
	column := widgets.Column(widgets.Tight, widgets.Title(widgets.Legible(title)))
	if amount != "" {
		column.Objects = []fyne.CanvasObject{widgets.Body(widgets.Legible(title)).Toned(widgets.Muted),
			widgets.Hero(amount)}
	}
	column.Objects = append(column.Objects,
		widgets.Row(8, append(badges, badge(widgets.Muted, when(practice, "PRACTICE")))...))
	return column
}

func parties(workstation, delegate string) []fyne.CanvasObject {
	return []fyne.CanvasObject{fixedFact("Workstation", workstation), fixedFact("Delegate", delegate)}
}

func titleOf(form payload.Form) string { return cmp.Or(form.Title, form.Route) }

// outcome says how an act ended, as far as this phone knows.
func (u *ui) outcome() *screen {
	act := u.view.Act
	mark := newEmblem(widgets.Muted, theme.InfoIcon())
	title, text := widgets.Title("").Centered(), widgets.Body("").Toned(widgets.Muted).Centered()
	receipt := widgets.Strong("")
	rows := append(parties(act.Workstation, act.Delegate), fixedFact("Route", act.Form.Route))
	if act.Amount != "" {
		rows = append(rows, fixedFact("Amount", act.Amount))
	}
	rows = append(rows, fact("Receipt", receipt))
	return u.ending(widgets.Column(widgets.Gap, mark, title, text), facts(rows...), func(v phone.View) {
		ending := v.Act.Ending
		mark.set(endingEmblem(ending.Kind, v.Act.Outcome))
		title.Set(ending.Title)
		text.Set(ending.Text)
		receipt.Set(cmp.Or(string(v.Act.Outcome), either(ending.Kind == phone.Running, "Not yet", "Not scanned")))
	})
}

// ending is the last screen of a task.
func (u *ui) ending(news, details fyne.CanvasObject, update func(phone.View)) *screen {
	done := u.primary("", u.dismiss)
	s := frame(header(nil, ""), scrolling(inset(margin, margin, 0, news), details), done)
	s.back, s.enter = u.dismiss, u.dismiss
	s.update = func(v phone.View) {
		done.set(either(v.Next, "Next request", "Done"))
		update(v)
	}
	return s
}

// endingEmblem picks the colour and the icon that go with an ending's words.
func endingEmblem(kind phone.EndingKind, ended outcome.Outcome) (widgets.Tone, fyne.Resource) {
	tone := widgets.OutcomeTone(ended)
	switch kind {
	case phone.CarriedOut:
		return tone, theme.ConfirmIcon()
	case phone.ActFailed:
		return tone, theme.ErrorIcon()
	case phone.EffectUnknown:
		return tone, theme.QuestionIcon()
	case phone.OwnerDenied:
		return tone, theme.CancelIcon()
	case phone.GateRefused:
		return tone, theme.WarningIcon()
	case phone.Running:
		return widgets.Accent, theme.HistoryIcon()
	case phone.NoReceipt:
		return widgets.Accent, scanIcon
	}
	return tone, theme.InfoIcon()
}
