package workstationui

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/container"
	"fyne.io/fyne/v2/theme"

	"github.com/pulse-qr/pulse-qr/internal/act/history"
	"github.com/pulse-qr/pulse-qr/internal/act/outcome"
	"github.com/pulse-qr/pulse-qr/internal/act/payload"
	"github.com/pulse-qr/pulse-qr/internal/ui/widgets"
	"github.com/pulse-qr/pulse-qr/internal/workstation"
	"github.com/pulse-qr/pulse-qr/internal/workstation/audit"
	"github.com/pulse-qr/pulse-qr/pulse"
)

func newHistoryPage(u *ui) *page {
	list := widgets.NewHistory(u.w.History, u.summarize, func(r audit.Record) { u.open(u.recordSheet(r)) })
	controls := u.searchControls()
	controls.Focus = func(fyne.Focusable) { u.focus(list) }
	search := widgets.NewHistorySearch(list, u.w.SearchHistory, history.LogResults, "signed receipt", controls)
	export := widgets.NewButton("Export…", theme.DocumentSaveIcon(), func() { u.open(u.exportSheet(search.Query)) })
	empty := widgets.Body("Nothing has happened yet. Each request will get a signed receipt here.").Toned(widgets.Muted)
	column := widgets.Column(8,
		widgets.Row(widgets.Gap, widgets.Grow(widgets.Title("History")), search.Count, export),
		widgets.Row(8, widgets.Grow(search.Field), search.Filters),
		empty, widgets.Grow(widgets.SlimCard(search.Body)))
	update := func(v workstation.View) {
		widgets.Show(empty, v.Last == nil)
		widgets.Enable(export, v.Last != nil)
		if v.Last == nil {
			search.SetCount(0)
		} else {
			search.SetCount(v.Last.Receipt.Sequence)
		}
	}
	return &page{
		content: container.New(narrow{}, column),
		enter: func() {
			search.Reload() // a backup may have been restored
			u.focus(list)
		},
		update: update,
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

func when(at pulse.Millis) string { return time.UnixMilli(int64(at)).Format("2 Jan 2006, 15:04:05") }

// summarize is a record's row.
func (u *ui) summarize(r audit.Record) widgets.Summary {
	reason := widgets.Reason(workstation.DescribeRecord(r).Reason)
	asker := payload.Escape(workstation.Dotted(r.Entry.Delegate, r.Entry.Route))
	return widgets.Summary{
		Title:  widgets.Legible(u.view.RecordTitle(r)),
		Detail: widgets.Legible(workstation.Dotted(when(r.Receipt.IssuedAt), asker, reason)),
		Badge:  r.Outcome().Words(),
		Tone:   widgets.OutcomeTone(r.Outcome()),
	}
}

func (u *ui) recordSheet(r audit.Record) *sheet {
	e, words := r.Entry, workstation.DescribeRecord(r)
	var lines []payload.Line
	o, parsed, err := u.w.LoggedOverview(e)
	add := func(label, text string) {
		if text != "" {
			lines = append(lines, payload.Line{Label: label, Text: text})
		}
	}
	add("Why", widgets.Reason(words.Reason))
	add("Who asked, and for what", words.Subject)
	lines = append(lines, o.Fields...)
	if !parsed {
		var escaped []string
		for line := range strings.Lines(e.Payload) {
			escaped = append(escaped, "| "+payload.Escape(strings.TrimSuffix(line, "\n")))
		}
		add("Payload", strings.Join(escaped, "\n"))
	}
	if e.Terms != nil {
		t := e.Terms.Ticket
		add("Ticket", fmt.Sprintf("%s, until %s", widgets.Count(t.MaxUses, "use"), when(t.ExpiresAt)))
		add("Routes", payload.Escape(workstation.ScopeNames(t.Scope)))
	}
	if r.Outcome() == outcome.Failed {
		add("Exit code", fmt.Sprint(e.ExitCode))
	}
	if e.Unlogged > 0 {
		add("Not logged", widgets.Count(e.Unlogged, "earlier request")+" came too fast to log.")
	}
	add("Request id", payload.Escape(e.ID))
	add("Receipt", fmt.Sprintf("Number %d, signed %s", r.Receipt.Sequence, when(r.Receipt.IssuedAt)))

	badge := widgets.NewBadge().Set(widgets.OutcomeTone(r.Outcome()), r.Outcome().Words())
	heading := widgets.Row(widgets.Gap, widgets.Grow(widgets.Title(words.Headline)), badge)
	column := widgets.Column(widgets.Tight, heading)
	switch {
	case r.Outcome() == outcome.Unknown:
		column.Add(widgets.NewBanner().Set(widgets.Warn, words.Caveat))
	case words.Caveat != "":
		column.Add(widgets.Body(words.Caveat).Toned(widgets.Muted))
	}
	if words.Reconcilable {
		column.Add(u.reconcilePanel(e))
	}
	if e.Route != "" {
		act := widgets.Column(8, strut(0, 0), widgets.Lead(o.Lead), widgets.NewBanner().Set(widgets.Bad, explain(err)))
		act.Objects = slices.Concat(act.Objects, overviewParts(o), u.contents(o))
		column.Add(act)
	}
	reader := widgets.NewReader(widgets.Wide, column, lines)
	back := widgets.Row(0, widgets.NewButton("History", theme.NavigateBackIcon(), u.closeSheet))
	content := container.New(narrow{}, widgets.Column(widgets.Gap, back, widgets.Grow(widgets.Surface(reader))))
	return &sheet{content: content, scroll: reader.Scroll, submit: u.closeSheet, cancel: u.closeSheet, readOnly: true}
}

// reconcilePanel shows what a look-up made of an act, and lets the operator run one.
func (u *ui) reconcilePanel(act audit.Entry) fyne.CanvasObject {
	found := widgets.NewBanner().Set(widgets.Accent, widgets.Reason(u.w.Finding(act)))
	var button *widgets.Button
	button = widgets.NewButton("Reconcile", theme.SearchIcon(), func() {
		var reply workstation.Reply
		widgets.Go(func() (err error) {
			reply, err = u.w.ReconcileAsOperator(u.ctx, act.DelegateKey, act.ID)
			return errors.Join(err, reply.Cause)
		}, func(err error) {
			if err != nil {
				found.Set(widgets.Bad, explain(err))
			} else {
				found.Set(widgets.Accent, widgets.Reason(reply.Reason))
			}
		}, button)
	})
	return widgets.Column(widgets.Tight, found, widgets.Row(0, button))
}
