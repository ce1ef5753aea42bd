package phoneui

import (
	"cmp"
	"strings"
	"time"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/container"
	"fyne.io/fyne/v2/theme"

	"github.com/pulse-qr/pulse-qr/internal/audit"
	"github.com/pulse-qr/pulse-qr/internal/phone"
	"github.com/pulse-qr/pulse-qr/internal/ui/look"
)

func (u *ui) history() *screen {
	list := look.NewHistory(u.phone.History, summarize, func(d phone.Decision) { u.open(u.decision(d)) })
	empty := look.Pad(margin, look.Column(0, nothingYet(theme.HistoryIcon(), "No decisions yet", "What you approve or deny is listed here.")))
	count := look.Caption("").Unwrapped()
	s := u.tabbed(historyTab, header(nil, "History", inset(0, 0, look.Gap, count)), container.NewStack(inset(0, 0, 8, list), empty))
	s.enter = list.Press
	s.update = func(v phone.View) {
		list.SetCount(v.Decisions)
		count.Set(when(v.Decisions > 0, look.Count(v.Decisions, "decision")))
		look.Show(empty, v.Decisions == 0)
	}
	return s
}

func summarize(d phone.Decision) look.Summary {
	title := cmp.Or(d.Amount, d.Route)
	for _, line := range d.Lines {
		if line.Text != d.Amount {
			title += " · " + line.Text[:min(len(line.Text), 80)]
			break
		}
	}
	tone, word := verdictOf(d)
	return look.Summary{Title: look.Legible(oneLine(title)), Detail: dateOf(d) + " · " + d.Route, Badge: word, Tone: tone}
}

func verdictOf(d phone.Decision) (look.Tone, string) {
	switch outcome := audit.Outcome(d.Outcome); {
	case outcome != "":
		return look.OutcomeTone(outcome), d.Outcome
	case d.Approved:
		return look.Accent, "APPROVED"
	}
	return look.Muted, string(audit.Denied)
}

func dateOf(d phone.Decision) string {
	at := time.UnixMilli(int64(d.At))
	return at.Format(either(at.Year() == time.Now().Year(), "2 Jan, 15:04", "2 Jan 2006, 15:04"))
}

func (u *ui) decision(d phone.Decision) *screen {
	told := tell(audit.Outcome(d.Outcome), d.Approved, !d.Approved)
	if d.Approved && d.Outcome == "" {
		told.text = "Its receipt was not scanned. The workstation's history says whether it was carried out."
	}
	rows := append(parties(d.Workstation, d.Delegate), said("Route", d.Route), said("Decided", dateOf(d)))
	head := []fyne.CanvasObject{headline(told.title, d.Amount, d.Practice, badge(verdictOf(d))), look.Body(told.text), facts(rows...)}
	return u.page("Decision", look.NewReader(margin, look.Column(look.Gap, head...), d.Lines, d.Batch))
}

// oneLine also drops a letter that was cut in half.
func oneLine(text string) string { return strings.ToValidUTF8(strings.ReplaceAll(text, "\n", " "), "") }
