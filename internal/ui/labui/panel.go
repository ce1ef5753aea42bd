package labui

import (
	"cmp"
	"context"
	"fmt"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/container"
	"fyne.io/fyne/v2/layout"
	"fyne.io/fyne/v2/widget"

	"github.com/pulse-qr/pulse-qr/internal/act/outcome"
	"github.com/pulse-qr/pulse-qr/internal/sim/lab"
	"github.com/pulse-qr/pulse-qr/internal/ui/widgets"
	"github.com/pulse-qr/pulse-qr/internal/workstation"
)

// newPanel has the verdict on top, the controls and the story on the left, and the gate's answers on the right.
func newPanel(ctx context.Context, l *lab.Lab) fyne.CanvasObject {
	title, story, trail := widgets.NewSlot(), widgets.Body(""), widgets.NewSlot()
	widgets.Follow(ctx, &l.Views, func(v lab.View) {
		tone := widgets.Plain
		if v.Failed {
			tone = widgets.Bad
		}
		title.Set([2]any{v.Title, v.Ending}, func() fyne.CanvasObject { return headline(v.Title, v.Ending) })
		story.Toned(tone).Set(widgets.Reason(v.Story))
		if len(v.Trail) > 0 {
			trail.Set(v.Trail[0], func() fyne.CanvasObject { return answers(v.Trail) })
		}
	})
	lease := widgets.Caption("").Toned(widgets.Plain)
	widgets.Follow(ctx, &l.Workstation.Views, func(v workstation.View) { lease.Set(widgets.Reason(l.Explain(v))) })

	// The scroll keeps a long story from moving the controls.
	told := container.NewVScroll(widgets.Column(0, story))
	told.SetMinSize(fyne.NewSize(0, 64))
	why := widgets.Column(
		widgets.Tight,
		widgets.Strong("Why the gate answers as it does"),
		lease,
		widget.NewSeparator(),
		widgets.Grow(trail),
	)
	left := widgets.SlimCard(widgets.Column(6, controls(l), widgets.Grow(told)))
	return container.NewBorder(
		container.New(layout.NewCustomPaddedLayout(0, 4, 0, 0), title),
		nil,
		container.New(layout.NewCustomPaddedLayout(0, 0, 0, 4), left),
		nil,
		widgets.SlimCard(why),
	)
}

func controls(l *lab.Lab) fyne.CanvasObject {
	column := widgets.Column(6)
	var row *fyne.Container
	for i, controls := range l.Controls() {
		row = widgets.Row(6)
		for j, control := range controls {
			if control.Switch != nil {
				row.Add(widget.NewCheck(control.Label, control.Switch))
				continue
			}
			button := widgets.NewButton(control.Label, nil, control.Press)
			if i == 0 && j == 0 {
				button.As(widget.HighImportance)
			}
			row.Add(widgets.Grow(button))
		}
		column.Add(row)
	}
	blur := widget.NewSlider(0, lab.MaxBlur)
	blur.OnChanged = func(radius float64) { l.Blur(int(radius)) }
	row.Add(widgets.Body("  Blur it").Unwrapped())
	row.Add(widgets.Grow(blur))
	return column
}

// headline is what is being tried, and then its verdict, large enough for a room to read.
func headline(title string, ending lab.Ending) fyne.CanvasObject {
	tone := map[lab.Ending]widgets.Tone{
		0: widgets.Muted, lab.Allowed: widgets.Good, lab.Blocked: widgets.Bad, lab.Missed: widgets.Warn,
	}[ending]
	text := widgets.Title(title).Unwrapped()
	row := widgets.Row(widgets.Gap, text)
	if ending != 0 {
		mark := container.NewGridWrap(fyne.NewSquareSize(28), widget.NewIcon(tone.Icon()))
		row = widgets.Row(widgets.Gap, mark, text.Toned(tone))
	}
	return widgets.Fill(widgets.ColorSurface, widgets.Tint(tone, 0, widgets.Pad(8, container.NewCenter(row))))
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
