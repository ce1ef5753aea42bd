package labui

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/container"
	"fyne.io/fyne/v2/layout"
	"fyne.io/fyne/v2/widget"

	"github.com/pulse-qr/pulse-qr/gate"
	"github.com/pulse-qr/pulse-qr/internal/audit"
	"github.com/pulse-qr/pulse-qr/internal/lab"
	"github.com/pulse-qr/pulse-qr/internal/ui/look"
	"github.com/pulse-qr/pulse-qr/internal/workstation"
	"github.com/pulse-qr/pulse-qr/pulse"
)

// newPanel is the controls, over the story and the gate's answers.
func newPanel(ctx context.Context, l *lab.Lab) fyne.CanvasObject {
	cover, back := widget.NewCheck("Cover the lens", l.Cover), widget.NewCheck("Clock back", func(on bool) { go l.TurnClockBack(on) })
	blur := widget.NewSlider(0, lab.MaxBlur)
	blur.OnChanged = func(radius float64) { l.Blur(int(radius)) }
	tries := look.Row(8,
		look.NewButton("Ask for a payment", nil, l.Ask).As(widget.HighImportance),
		look.NewButton("Let an intent lapse", nil, l.Lapse), look.NewButton("Replay", nil, l.Replay), look.NewButton("Forge", nil, l.Forge),
		look.NewButton("Revoke", nil, l.Revoke), look.NewButton("New ticket", nil, l.Renew), look.NewButton("Skew the clock", nil, l.SkewClock))
	conditions := look.Row(look.Tight, cover, back, look.Body("  Blur").Unwrapped(), look.Grow(blur))

	title, story := look.Strong(""), look.Body("")
	var view lab.View
	trail := look.NewHistory(func(first, last int64) ([]lab.Answer, error) {
		answers := make([]lab.Answer, 0, last-first+1)
		for n := first; n <= last; n++ {
			answers = append(answers, view.Trail[n-1])
		}
		return answers, nil
	}, summarize, func(a lab.Answer) {
		title.Set(summarize(a).Detail)
		story.Set(summarize(a).Badge + ". " + look.Reason(a.Reason))
	})
	look.Follow(ctx, &l.Views, func(next lab.View) {
		dropped := next.Dropped != view.Dropped
		if next.Title != view.Title || next.Story != view.Story {
			title.Set(next.Title)
			if story.Toned(look.Plain).Set(look.Reason(next.Story)); next.Failed {
				story.Toned(look.Bad)
			}
		}
		view = next
		if trail.SetCount(int64(len(view.Trail))); dropped {
			trail.Reload()
		}
	})

	lease := look.Caption("")
	look.Follow(ctx, &l.Workstation.Views, func(v workstation.View) { lease.Set(explain(l.Lease(v), v)) })

	told := container.NewVScroll(look.Column(2, title, story))
	told.SetMinSize(fyne.NewSize(0, 104))
	why := look.Column(2, look.Strong("Why the gate answers as it does"), lease, look.Grow(trail))
	return look.SlimCard(look.Column(8, tries,
		container.NewGridWithColumns(2, container.New(inset(0, 10), look.Column(look.Tight, conditions, look.Grow(told))), container.New(inset(10, 0), why))))
}

// explain words the lease's state, with the gate's own reason for it.
func explain(lease *gate.Lease, v workstation.View) string {
	switch {
	case v.Fault != "":
		return "It fails closed. " + look.Reason(v.Fault)
	case lease == nil:
		return "There is no ticket yet, so there is no lease."
	}
	if refusal, ok := errors.AsType[*gate.Refusal](lease.Check(v.Now)); ok {
		if refusal.State == pulse.Silent && lease.Pulse != nil && v.Now >= lease.Pulse.ExpiresAt {
			return "The lease is SILENT: its last pulse is over five seconds old."
		}
		return fmt.Sprintf("The lease is %s: %s.", refusal.State, refusal.Reason)
	}
	return "The lease is LIVE: a fresh, unused pulse. An act still needs its permit."
}

func summarize(a lab.Answer) look.Summary {
	source := "verdict on a scanned code"
	if a.Receipt > 0 {
		source = fmt.Sprintf("log entry %d", a.Receipt)
	}
	return look.Summary{
		Title: cmp.Or(look.Reason(a.Reason), a.Word), Detail: a.At.Format(time.TimeOnly) + " · " + source,
		Badge: cmp.Or(a.Word, "IGNORED"), Tone: look.OutcomeTone(audit.Outcome(a.Word)),
	}
}

func inset(left, right float32) fyne.Layout { return layout.NewCustomPaddedLayout(0, 0, left, right) }
