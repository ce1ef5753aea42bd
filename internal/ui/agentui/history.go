package agentui

import (
	"cmp"
	"fmt"
	"strings"
	"time"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/container"
	"fyne.io/fyne/v2/theme"

	"github.com/pulse-qr/pulse-qr/internal/audit"
	"github.com/pulse-qr/pulse-qr/internal/payload"
	"github.com/pulse-qr/pulse-qr/internal/ui/look"
	"github.com/pulse-qr/pulse-qr/internal/workstation"
	"github.com/pulse-qr/pulse-qr/pulse"
)

func newHistoryPage(u *ui) *page {
	list := look.NewHistory(u.w.History, summarize, func(r audit.Record) { u.open(u.recordSheet(r)) })
	count := look.Body("").Toned(look.Muted)
	column := look.Column(16, look.Column(2, look.Title("History"), count), look.Grow(look.SlimCard(list)))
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
			count.Set(look.Count(v.Last.Receipt.Sequence, "signed receipt") + ", newest first.")
			list.SetCount(v.Last.Receipt.Sequence)
		},
	}
}

// narrow has the width of the other pages, and the whole height for a list that scrolls by itself.
type narrow struct{}

func (narrow) MinSize(objects []fyne.CanvasObject) fyne.Size { return objects[0].MinSize() }

func (narrow) Layout(objects []fyne.CanvasObject, room fyne.Size) {
	width := min(pageWidth, room.Width-2*look.Wide)
	objects[0].Move(fyne.NewPos((room.Width-width)/2, look.Wide))
	objects[0].Resize(fyne.NewSize(width, room.Height-2*look.Wide))
}

var headlines = map[audit.Outcome]string{
	audit.Allow:      "Approved and done",
	audit.Failed:     "Approved, but it failed",
	audit.Unknown:    "The outcome is unknown",
	audit.Revoked:    "Refused: ticket revoked",
	audit.Expired:    "Refused: ticket expired",
	audit.Forged:     "Refused: not authentic",
	audit.Silent:     "No approval in time",
	audit.Used:       "Refused: used up",
	audit.Denied:     "Denied by the owner",
	audit.Withdrawn:  "Withdrawn",
	audit.Refused:    "Refused",
	audit.Busy:       "Refused: too many requests",
	audit.Stopped:    "Stopped",
	audit.Error:      "Nothing ran: an error",
	audit.Paired:     "A phone was paired",
	audit.Enrolled:   "Ticket granted",
	audit.Killed:     "Ticket revoked",
	audit.Reset:      "Every ticket was ended",
	audit.Configured: "A setting was changed",
}

func headline(r audit.Record) string {
	return cmp.Or(headlines[r.Outcome()], payload.Escape(r.Receipt.Outcome))
}

// subject is who asked for what.
func subject(r audit.Record) string {
	return payload.Escape(joined(r.Entry.Delegate, r.Entry.Route, r.Entry.Amount))
}

func reason(r audit.Record) string {
	if r.Outcome() == audit.Denied {
		return "The owner said no, and nothing ran." // the logged reason speaks to the delegate
	}
	return look.Reason(r.Entry.Reason)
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
func summarize(r audit.Record) look.Summary {
	title, detail := headline(r), joined(subject(r), reason(r))
	if r.Entry.Route != "" {
		first, _, _ := strings.Cut(r.Entry.Payload[:min(len(r.Entry.Payload), 1024)], "\n")
		title, detail = subject(r), cmp.Or(reason(r), payload.Escape(strings.Replace(first, "=", ": ", 1)))
	}
	return look.Summary{Title: title, Detail: look.Legible(joined(when(r.Receipt.IssuedAt), detail)), Badge: payload.Escape(r.Receipt.Outcome), Tone: look.OutcomeTone(r.Outcome())}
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
		add("Ticket", fmt.Sprintf("%s, until %s", look.Count(t.MaxUses, "use"), when(t.ExpiresAt)))
		add("Routes", payload.Escape(routeNames(t.Scope)))
	}
	if r.Outcome() == audit.Failed {
		add("Exit code", fmt.Sprint(e.ExitCode))
	}
	if e.Unlogged > 0 {
		add("Not logged", look.Count(e.Unlogged, "earlier request")+" came too fast to log.")
	}
	add("Request id", payload.Escape(e.ID))
	add("Receipt", fmt.Sprintf("Number %d, signed %s", r.Receipt.Sequence, when(r.Receipt.IssuedAt)))

	column := look.Column(look.Tight, look.Row(look.Gap,
		look.Grow(look.Title(headline(r))), look.NewBadge().Set(look.OutcomeTone(r.Outcome()), payload.Escape(r.Receipt.Outcome))))
	if r.Outcome() == audit.Unknown {
		column.Add(look.NewBanner().Set(look.Warn, "It may have taken effect, and it is never run again. The delegate can find out with the reconcile command."))
	}
	if r.Outcome() == audit.Allow {
		column.Add(look.Body(allowLimit).Toned(look.Muted))
	}
	reader := look.NewReader(look.Wide, column, lines, batch)
	back := look.Row(0, look.NewButton("History", theme.NavigateBackIcon(), u.closeSheet))
	content := container.New(narrow{}, look.Column(look.Gap, back, look.Grow(look.Surface(reader))))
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
