package workstationui

import (
	"cmp"
	"fmt"
	"strings"
	"time"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/container"
	"fyne.io/fyne/v2/theme"

	"github.com/pulse-qr/pulse-qr/internal/act/outcome"
	"github.com/pulse-qr/pulse-qr/internal/act/payload"
	"github.com/pulse-qr/pulse-qr/internal/ui/widgets"
	"github.com/pulse-qr/pulse-qr/internal/workstation"
	"github.com/pulse-qr/pulse-qr/internal/workstation/audit"
	"github.com/pulse-qr/pulse-qr/pulse"
)

func newHistoryPage(u *ui) *page {
	list := widgets.NewHistory(u.w.History, summarize, func(r audit.Record) { u.open(u.recordSheet(r)) })
	count := widgets.Body("").Toned(widgets.Muted)
	column := widgets.Column(16, widgets.Column(2, widgets.Title("History"), count), widgets.Grow(widgets.SlimCard(list)))
	return &page{
		content: container.New(narrow{}, column),
		enter: func() {
			list.Reload() // a backup may have been restored
			u.window.Canvas().Focus(list)
		},
		update: func(v workstation.View) {
			if v.Last == nil {
				count.Set("Nothing has happened yet. Each request will get a signed receipt here.")
				list.SetCount(0)
				return
			}
			count.Set(widgets.Count(v.Last.Receipt.Sequence, "signed receipt") + ", newest first.")
			list.SetCount(v.Last.Receipt.Sequence)
		},
	}
}

// narrow has the width of the other pages, and the whole height for a list that scrolls by itself.
type narrow struct{}

func (narrow) MinSize(objects []fyne.CanvasObject) fyne.Size { return objects[0].MinSize() }

func (narrow) Layout(objects []fyne.CanvasObject, room fyne.Size) {
	width := min(pageWidth, room.Width-2*widgets.Wide)
	objects[0].Move(fyne.NewPos((room.Width-width)/2, widgets.Wide))
	objects[0].Resize(fyne.NewSize(width, room.Height-2*widgets.Wide))
}

var headlines = map[outcome.Outcome]string{
	outcome.Allow:         "Approved and done",
	outcome.Failed:        "Approved, but it failed",
	outcome.Unknown:       "The outcome is unknown",
	outcome.Revoked:       "Refused: ticket revoked",
	outcome.Expired:       "Refused: ticket expired",
	outcome.Forged:        "Refused: not authentic",
	outcome.Silent:        "No approval in time",
	outcome.Used:          "Refused: used up",
	outcome.Denied:        "Denied by the owner",
	outcome.Withdrawn:     "Withdrawn",
	outcome.Refused:       "Refused",
	outcome.Busy:          "Refused: too many requests",
	outcome.Stopped:       "Stopped",
	outcome.Error:         "Nothing ran: an error",
	outcome.Paired:        "A phone was paired",
	outcome.Enrolled:      "Ticket granted",
	outcome.TicketRevoked: "Ticket revoked",
	outcome.TicketsEnded:  "Every ticket was ended",
	outcome.Configured:    "A setting was changed",
}

func headline(r audit.Record) string {
	return cmp.Or(headlines[r.Outcome()], payload.Escape(r.Receipt.Outcome))
}

// subject is who asked for what.
func subject(r audit.Record) string {
	return payload.Escape(joined(r.Entry.Delegate, r.Entry.Route, r.Entry.Amount))
}

func reason(r audit.Record) string {
	if r.Outcome() == outcome.Denied {
		return "The owner said no, and nothing ran." // the logged reason speaks to the delegate
	}
	return widgets.Reason(r.Entry.Reason)
}

func joined(parts ...string) string {
	var text string
	for _, part := range parts {
		if text != "" && part != "" {
			text += " · "
		}
		text += part
	}
	return text
}

func when(at pulse.Millis) string { return time.UnixMilli(int64(at)).Format("2 Jan 2006, 15:04:05") }

// summarize is a record's row.
func summarize(r audit.Record) widgets.Summary {
	title, detail := headline(r), joined(subject(r), reason(r))
	if r.Entry.Route != "" {
		first, _, _ := strings.Cut(r.Entry.Payload[:min(len(r.Entry.Payload), 1024)], "\n")
		title, detail = subject(r), cmp.Or(reason(r), payload.Escape(strings.Replace(first, "=", ": ", 1)))
	}
	return widgets.Summary{Title: title, Detail: widgets.Legible(joined(when(r.Receipt.IssuedAt), detail)), Badge: payload.Escape(r.Receipt.Outcome), Tone: widgets.OutcomeTone(r.Outcome())}
}

func (u *ui) recordSheet(r audit.Record) *sheet {
	e := r.Entry
	var lines []payload.Line
	var batch [][]payload.Line
	add := func(label, text string) {
		if text != "" {
			lines = append(lines, payload.Line{Label: label, Text: text})
		}
	}
	add("Why", reason(r))
	add("Who asked, and for what", subject(r))
	if act, ok := u.read(e); ok {
		lines, batch = append(lines, act.Lines...), act.Batch
	} else {
		var escaped []string
		for line := range strings.Lines(e.Payload) {
			escaped = append(escaped, "| "+payload.Escape(strings.TrimSuffix(line, "\n")))
		}
		add("Payload", strings.Join(escaped, "\n"))
	}
	if e.Terms != nil {
		t := e.Terms.Ticket
		add("Ticket", fmt.Sprintf("%s, until %s", widgets.Count(t.MaxUses, "use"), when(t.ExpiresAt)))
		add("Routes", payload.Escape(routeNames(t.Scope)))
	}
	if r.Outcome() == outcome.Failed {
		add("Exit code", fmt.Sprint(e.ExitCode))
	}
	if e.Unlogged > 0 {
		add("Not logged", widgets.Count(e.Unlogged, "earlier request")+" came too fast to log.")
	}
	add("Request id", payload.Escape(e.ID))
	add("Receipt", fmt.Sprintf("Number %d, signed %s", r.Receipt.Sequence, when(r.Receipt.IssuedAt)))

	column := widgets.Column(widgets.Tight, widgets.Row(widgets.Gap,
		widgets.Grow(widgets.Title(headline(r))), widgets.NewBadge().Set(widgets.OutcomeTone(r.Outcome()), payload.Escape(r.Receipt.Outcome))))
	if r.Outcome() == outcome.Unknown {
		column.Add(widgets.NewBanner().Set(widgets.Warn, "It may have taken effect, and it is never run again. The delegate can find out with the reconcile command."))
	}
	if r.Outcome() == outcome.Allow {
		column.Add(widgets.Body(allowLimit).Toned(widgets.Muted))
	}
	reader := widgets.NewReader(widgets.Wide, column, lines, batch)
	back := widgets.Row(0, widgets.NewButton("History", theme.NavigateBackIcon(), u.closeSheet))
	content := container.New(narrow{}, widgets.Column(widgets.Gap, back, widgets.Grow(widgets.Surface(reader))))
	return &sheet{content: content, scroll: reader.Scroll, submit: u.closeSheet, cancel: u.closeSheet, readOnly: true}
}

// read parses a logged act by its route as that is now, if the two still agree.
func (u *ui) read(e audit.Entry) (payload.Act, bool) {
	for _, r := range u.view.Routes {
		if r.Form.Route == e.Route {
			act, err := r.Form.Parse([]byte(e.Payload))
			return act, err == nil && (!r.Form.HasAmount() || r.Form.FormatAmount(act.Amount) == e.Amount)
		}
	}
	return payload.Act{}, false
}

func routeNames(scope pulse.Scope) string {
	var names []string
	for _, grant := range scope {
		names = append(names, grant.Route)
	}
	return strings.Join(names, ", ")
}
