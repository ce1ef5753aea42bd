package phoneui

import (
	"cmp"
	"fmt"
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
	mode := modeBadge(act.Heartbeat)
	head := widgets.Column(widgets.Gap,
		headline(titleOf(act.Form), amountOf(act), act.Form.Practice, mode), lapsed, seenBefore(act.Earlier),
		facts(append(parties(act.Workstation, act.Delegate), said("Route", act.Form.Route), fact(either(act.Form.HasAmount(), "Budget left", "Uses left"), budget))...))
	reader := widgets.NewReader(margin, head, act.Act.Lines, act.Act.Batch)
	sign := u.signature(reader, "Slide to approve", func() error { return u.phone.Approve(act.ID) })
	strap := u.primary("", func() { u.open(u.strapPage()) }).with(heartIcon)
	deny := u.secondary("Deny", u.deliberate(func() error { return u.phone.Deny(act.ID) }))

	clock := inset(0, 0, widgets.Gap, widgets.Row(widgets.Tight, widget.NewIcon(theme.NewColoredResource(theme.HistoryIcon(), widgets.ColorMuted)), left))
	s := frame(header(u.closer(), "Approve this?", clock), reader, problem, strap, sign.Container, deny)
	s.back, s.slider = u.dismiss, sign.slider
	s.update = func(v phone.View) {
		act := v.Act
		widgets.Show(clock, act.Left > 0)
		left.Toned(either(act.Left <= hurry, widgets.Warn, widgets.Plain)).Set(widgets.Countdown(act.Left))
		budget.Set(leftAfter(act))
		lapsed.Set(widgets.Accent, when(act.Lapsed,
			"You approved this, and the code has run out. If the workstation still waits, approve again: the act runs only once."))
		if act.Heartbeat {
			mode.Set(either(act.HeartbeatPasses, widgets.Good, widgets.Warn), either(act.HeartbeatPasses, "HEARTBEAT", "NO HEARTBEAT"))
		}
		problem.Set(widgets.Warn, u.obstacle(act.Problem))
		strap.set(when(act.Heartbeat && !act.HeartbeatPasses, strapStep(v)))
		sign.allow(act.Problem == "")
	}
	return s
}

func (u *ui) closer() *button { return u.quiet("", u.dismiss).with(theme.CancelIcon()) }

// obstacle is a task's problem, and the camera's too, as that may be its cause.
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
		column.Objects = []fyne.CanvasObject{widgets.Body(widgets.Legible(title)).Toned(widgets.Muted), widgets.Hero(amount)}
	}
	column.Objects = append(column.Objects, widgets.Row(8, append(badges, badge(widgets.Muted, when(practice, "PRACTICE")))...))
	return column
}

func parties(workstation, delegate string) []fyne.CanvasObject {
	return []fyne.CanvasObject{said("Workstation", workstation), said("Delegate", delegate)}
}

func titleOf(form payload.Form) string { return cmp.Or(form.Title, form.Route) }

func amountOf(act *phone.ActView) string {
	return when(act.Form.HasAmount(), act.Form.FormatAmount(act.Act.Amount))
}

// leftAfter is what the ticket has once this act is counted.
func leftAfter(act *phone.ActView) string {
	budget, uses := act.BudgetLeft, act.UsesLeft
	if !act.Reserved {
		budget, uses = budget-act.Act.Amount, uses-1
	}
	switch {
	case budget < 0 || uses < 0:
		return "Too little for this"
	case act.Form.HasAmount():
		return act.Form.FormatAmount(budget) + " after this"
	}
	return fmt.Sprintf("%d after this", uses)
}

func seenBefore(earlier *phone.Decision) *widgets.Note {
	if earlier == nil {
		return widgets.NewBanner()
	}
	return banner(widgets.Warn, "Seen before: you "+either(earlier.Approved, "approved", "denied")+" exactly this on "+dateOf(*earlier)+".")
}

// outcome says how an act ended, as far as this phone knows.
func (u *ui) outcome() *screen {
	act := u.view.Act
	mark, title, text := newEmblem(widgets.Muted, theme.InfoIcon()), widgets.Title("").Centered(), widgets.Body("").Toned(widgets.Muted).Centered()
	receipt := widgets.Strong("")
	rows := append(parties(act.Workstation, act.Delegate), said("Route", act.Form.Route))
	if amount := amountOf(act); amount != "" {
		rows = append(rows, said("Amount", amount))
	}
	denied := act.Stage == phone.Denied
	return u.ending(widgets.Column(widgets.Gap, mark, title, text), facts(append(rows, fact("Receipt", receipt))...), func(v phone.View) {
		told := tell(outcome.Outcome(v.Act.Outcome), v.Act.Reserved, denied)
		mark.set(told.tone, told.icon)
		title.Set(told.title)
		text.Set(told.text)
		receipt.Set(cmp.Or(v.Act.Outcome, "Not scanned"))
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

type telling struct {
	tone        widgets.Tone
	icon        fyne.Resource
	title, text string
}

// tell puts an outcome in plain words. Without a receipt, it never guesses whether an approved act ran.
func tell(ended outcome.Outcome, approved, denied bool) telling {
	tone := widgets.OutcomeTone(ended)
	switch {
	case ended == outcome.Allow:
		return telling{tone, theme.ConfirmIcon(), "Carried out", "The workstation has signed that it did this."}
	case ended == outcome.Failed:
		return telling{tone, theme.ErrorIcon(), "It failed", "The workstation tried, and its program reported a failure. Look there before asking again."}
	case ended == outcome.Unknown:
		return telling{tone, theme.QuestionIcon(), "Outcome unknown", "It may or may not have taken effect, and will not be run again. Check before asking again."}
	case ended == outcome.Denied || ended == "" && denied && !approved:
		return telling{tone, theme.CancelIcon(), "Denied", "Nothing was done."}
	case ended != "":
		return telling{tone, theme.WarningIcon(), "Not carried out", cmp.Or(refusals[ended], "The workstation refused it.")}
	case approved:
		return telling{widgets.Accent, scanIcon, "Approved, no receipt", "This phone does not know if it was carried out. The workstation's screen says, and shows a receipt to scan."}
	}
	return telling{tone, theme.InfoIcon(), "No longer waiting", "The request has ended without your approval. Nothing was done."}
}

var refusals = map[outcome.Outcome]string{
	outcome.Silent:    "No approval reached the workstation in time.",
	outcome.Used:      "The ticket's budget or uses are spent.",
	outcome.Expired:   "The ticket has run out.",
	outcome.Revoked:   "The ticket is revoked.",
	outcome.Forged:    "The workstation could not verify the approval.",
	outcome.Withdrawn: "The request was withdrawn.",
	outcome.Stopped:   "The workstation was stopped.",
	outcome.Error:     "The workstation had a fault before it could act.",
}
