package phoneui

import (
	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/container"
	"fyne.io/fyne/v2/theme"

	"github.com/pulse-qr/pulse-qr/internal/phone"
	"github.com/pulse-qr/pulse-qr/internal/ui/widgets"
)

func (u *ui) history() *screen {
	list := widgets.NewHistory(u.phone.History, summarize, func(d phone.Decision) { u.open(u.decision(d)) })
	empty := widgets.Pad(margin, widgets.Column(0,
		nothingYet(theme.HistoryIcon(), "No decisions yet", "What you approve or deny is listed here.")))
	count := widgets.Caption("").Unwrapped()
	s := u.tabbed(historyTab, header(nil, "History", inset(0, 0, widgets.Gap, count)),
		container.NewStack(inset(0, 0, 8, list), empty))
	s.enter = list.Press
	s.update = func(v phone.View) {
		list.SetCount(v.Decisions)
		count.Set(when(v.Decisions > 0, widgets.Count(v.Decisions, "decision")))
		widgets.Show(empty, v.Decisions == 0)
	}
	return s
}

func summarize(d phone.Decision) widgets.Summary {
	return widgets.Summary{
		Title: widgets.Legible(d.Summary()), Detail: d.Date() + " · " + d.Route,
		Badge: d.Verdict(), Tone: verdictTone(d),
	}
}

func verdictTone(d phone.Decision) widgets.Tone {
	tone, _ := endingEmblem(d.Ending().Kind, d.Outcome)
	return tone
}

func (u *ui) decision(d phone.Decision) *screen {
	ending := d.Ending()
	rows := append(parties(d.Workstation, d.Delegate), fixedFact("Route", d.Route), fixedFact("Decided", d.Date()))
	head := []fyne.CanvasObject{headline(ending.Title, d.Amount, d.Practice, badge(verdictTone(d), d.Verdict())),
		widgets.Body(ending.Text), facts(rows...)}
	return u.page("Decision", widgets.NewReader(margin, widgets.Column(widgets.Gap, head...), d.Lines, d.Batch))
}
