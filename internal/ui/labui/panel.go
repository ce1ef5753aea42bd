package labui

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/container"
	"fyne.io/fyne/v2/layout"
	"fyne.io/fyne/v2/widget"

	"github.com/pulse-qr/pulse-qr/gate"
	"github.com/pulse-qr/pulse-qr/internal/act/outcome"
	"github.com/pulse-qr/pulse-qr/internal/sim/lab"
	"github.com/pulse-qr/pulse-qr/internal/ui/widgets"
	"github.com/pulse-qr/pulse-qr/internal/workstation"
	"github.com/pulse-qr/pulse-qr/pulse"
)

// newPanel has the controls and the story on the left, and the gate's answers on the right.
func newPanel(ctx context.Context, l *lab.Lab) fyne.CanvasObject {
	title, story, trail := widgets.Strong(""), widgets.Body(""), widgets.NewSlot()
	widgets.Follow(ctx, &l.Views, func(v lab.View) {
		tone := widgets.Plain
		if v.Failed {
			tone = widgets.Bad
		}
		title.Set(v.Title)
		story.Toned(tone).Set(widgets.Reason(v.Story))
		if len(v.Trail) > 0 {
			trail.Set(v.Trail[0], func() fyne.CanvasObject { return answers(v.Trail) })
		}
	})
	lease := widgets.Caption("").Toned(widgets.Plain)
	widgets.Follow(ctx, &l.Workstation.Views, func(v workstation.View) { lease.Set(explain(l.Lease(v), v)) })

	// The scroll keeps a long story from moving the controls.
	told := container.NewVScroll(widgets.Column(0, title, story))
	told.SetMinSize(fyne.NewSize(0, 84))
	why := widgets.Column(
		widgets.Tight,
		widgets.Strong("Why the gate answers as it does"),
		lease,
		widget.NewSeparator(),
		widgets.Grow(trail),
	)
	left := widgets.SlimCard(widgets.Column(6, controls(l), widgets.Grow(told)))
	return container.NewBorder(
		nil,
		nil,
		container.New(layout.NewCustomPaddedLayout(0, 0, 0, 4), left),
		nil,
		widgets.SlimCard(why),
	)
}

func controls(l *lab.Lab) fyne.CanvasObject {
	button := func(label string, tapped func()) fyne.CanvasObject {
		return widgets.Grow(widgets.NewButton(label, nil, tapped))
	}
	blur := widget.NewSlider(0, lab.MaxBlur)
	blur.OnChanged = func(radius float64) { l.Blur(int(radius)) }
	return widgets.Column(
		6,
		widgets.Row(6, widgets.Grow(widgets.NewButton("Ask for a payment", nil, l.Ask).As(widget.HighImportance)),
			button("Let an intent lapse", l.Lapse), button("Replay", l.Replay), button("Forge", l.Forge)),
		widgets.Row(6, button("Revoke", l.Revoke), button("New ticket", l.Renew), button("Skew the clock", l.SkewClock),
			widget.NewCheck("Turn it back", l.TurnClockBack)),
		widgets.Row(
			6,
			widget.NewCheck("Cover the lens", l.Cover),
			widgets.Body("   Blur it").Unwrapped(),
			widgets.Grow(blur),
		),
	)
}

// explain words the lease's state, with the gate's own reason for it.
func explain(lease *gate.Lease, v workstation.View) string {
	switch {
	case v.Fault != "":
		return "It fails closed. " + widgets.Reason(v.Fault)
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

func answers(trail []lab.Answer) fyne.CanvasObject {
	column := widgets.Column(6)
	for _, a := range trail {
		text, tone := a.Reason, widgets.Muted
		if a.Receipt > 0 {
			text = fmt.Sprintf("Log %d: %s", a.Receipt, text)
		}
		if a == trail[0] {
			tone = widgets.Plain
		}
		badge := widgets.NewBadge().Set(widgets.OutcomeTone(outcome.Outcome(a.Word)), cmp.Or(a.Word, "IGNORED"))
		column.Add(widgets.Row(8, badge, widgets.Grow(widgets.Caption(widgets.Reason(text)).Toned(tone))))
	}
	return container.NewVScroll(container.New(layout.NewCustomPaddedLayout(0, 0, 0, 10), column))
}
