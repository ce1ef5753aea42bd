package phoneui

import (
	"cmp"
	"strings"
	"time"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/container"
	"fyne.io/fyne/v2/theme"

	"github.com/pulse-qr/pulse-qr/internal/act/outcome"
	"github.com/pulse-qr/pulse-qr/internal/phone"
	"github.com/pulse-qr/pulse-qr/internal/ui/widgets"
)

func (u *ui) history() *screen {
	list := widgets.NewHistory(u.phone.History, summarize, func(d phone.Decision) { u.open(u.decision(d)) })
	empty := widgets.Pad(margin, widgets.Column(0, nothingYet(theme.HistoryIcon(), "No decisions yet", "What you approve or deny is listed here.")))
	count := widgets.Caption("").Unwrapped()
	s := u.tabbed(historyTab, header(nil, "History", inset(0, 0, widgets.Gap, count)), container.NewStack(inset(0, 0, 8, list), empty))
	s.enter = list.Press
	s.update = func(v phone.View) {
		list.SetCount(v.Decisions)
		count.Set(when(v.Decisions > 0, widgets.Count(v.Decisions, "decision")))
		widgets.Show(empty, v.Decisions == 0)
	}
	return s
}

func summarize(d phone.Decision) widgets.Summary {
	title := cmp.Or(d.Amount, d.Route)
	for _, line := range d.Lines {
		if line.Text != d.Amount {
			title += " · " + line.Text[:min(len(line.Text), 80)]
			break
		}
	}
	tone, word := verdictOf(d)
	return widgets.Summary{Title: widgets.Legible(oneLine(title)), Detail: dateOf(d) + " · " + d.Route, Badge: word, Tone: tone}
}

func verdictOf(d phone.Decision) (widgets.Tone, string) {
	switch ended := outcome.Outcome(d.Outcome); {
	case ended != "":
		return widgets.OutcomeTone(ended), d.Outcome
	case d.Approved:
		return widgets.Accent, "APPROVED"
	}
	return widgets.Muted, string(outcome.Denied)
}

func dateOf(d phone.Decision) string {
	at := time.UnixMilli(int64(d.At))
	return at.Format(either(at.Year() == time.Now().Year(), "2 Jan, 15:04", "2 Jan 2006, 15:04"))
}

func (u *ui) decision(d phone.Decision) *screen {
	told := tell(outcome.Outcome(d.Outcome), d.Approved, !d.Approved)
	if d.Approved && d.Outcome == "" {
		told.text = "Its receipt was not scanned. The workstation's history says whether it was carried out."
	}
	rows := append(parties(d.Workstation, d.Delegate), said("Route", d.Route), said("Decided", dateOf(d)))
	head := []fyne.CanvasObject{headline(told.title, d.Amount, d.Practice, badge(verdictOf(d))), widgets.Body(told.text), facts(rows...)}
	return u.page("Decision", widgets.NewReader(margin, widgets.Column(widgets.Gap, head...), d.Lines, d.Batch))
}

// oneLine also drops a letter that was cut in half.
func oneLine(text string) string { return strings.ToValidUTF8(strings.ReplaceAll(text, "\n", " "), "") }
