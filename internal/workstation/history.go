package workstation

import (
	"cmp"
	"errors"
	"io"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"

	"github.com/pulse-qr/pulse-qr/internal/act/document"
	"github.com/pulse-qr/pulse-qr/internal/act/history"
	"github.com/pulse-qr/pulse-qr/internal/act/outcome"
	"github.com/pulse-qr/pulse-qr/internal/act/overview"
	"github.com/pulse-qr/pulse-qr/internal/act/payload"
	"github.com/pulse-qr/pulse-qr/internal/storage"
	"github.com/pulse-qr/pulse-qr/internal/workstation/audit"
	"github.com/pulse-qr/pulse-qr/pulse"
)

// wholeLog is the log as it stands, to be read outside the loop, and its index.
func (w *Workstation) wholeLog() (log audit.Selection, index *history.Index, err error) {
	err = w.loop.Read(func() error {
		if w.stored == nil || w.storage.Database() == nil { // the second, once it is closed
			return ErrNotSetUp
		}
		log.DB, index = w.storage.Database(), &w.stored.index
		log.End, err = audit.End(log.DB)
		return err
	})
	return log, index, err
}

// SearchHistory finds records, by the numbers that History takes. The first search reads
// the whole log, so a screen should make one early, and never wait for one.
func (w *Workstation) SearchHistory(q history.Query) (history.Matches, error) {
	log, index, err := w.wholeLog()
	if err != nil {
		return history.Matches{}, err
	}
	read := func(first, last int64) (entries []history.Entry, err error) {
		links, err := log.DB.Links(first, last)
		for _, link := range links {
			entries = append(entries, searchEntry(link))
		}
		return entries, err
	}
	return index.Search(q, w.config.Clock(), log.End.ChainLength, read)
}

// searchEntry skips keys and signatures, which are most of a record.
func searchEntry(link storage.Link) history.Entry {
	var receipt struct {
		IssuedAt pulse.Millis    `json:"issuedAt"`
		Outcome  outcome.Outcome `json:"outcome"`
	}
	var e struct {
		Reason    string         `json:"reason"`
		Delegate  string         `json:"delegate"`
		ID        string         `json:"id"`
		Route     string         `json:"route"`
		Payload   string         `json:"payload"`
		About     string         `json:"about"`
		Amount    string         `json:"amount"`
		Documents *document.List `json:"documents"`
	}
	if errors.Join(json.Unmarshal(link.Receipt, &receipt), json.Unmarshal(link.Entry, &e)) != nil {
		return history.Damaged
	}
	ended := receipt.Outcome
	texts := []string{ended.Words(), string(ended), e.Delegate, e.Route, e.ID, e.Reason, e.About, e.Payload}
	if !ended.EndsRequest() {
		texts = append(texts, recordHeadlines[ended])
	}
	if e.Documents != nil {
		texts = append(texts, e.Documents.Lead)
		for _, fact := range e.Documents.Facts {
			texts = append(texts, fact.Text)
		}
	}
	return history.Entry{At: receipt.IssuedAt, Result: history.ResultOf(ended)}.WithTexts(e.Amount, texts...)
}

// ExportHistory writes the whole signed log, as `log verify` checks it.
func (w *Workstation) ExportHistory(to io.Writer) error {
	log, _, err := w.wholeLog()
	if err != nil {
		return err
	}
	return log.Export(to)
}

// ExportSpreadsheet writes the records that match as CSV.
func (w *Workstation) ExportSpreadsheet(to io.Writer, q history.Query) error {
	log, _, err := w.wholeLog()
	if err != nil {
		return err
	}
	found, err := w.SearchHistory(q)
	if err != nil {
		return err
	}
	if found.Filtered {
		log.Keep = func(sequence int64) bool {
			_, matches := slices.BinarySearch(found.Numbers, sequence)
			return matches
		}
	}
	return log.ExportCSV(to)
}

// RecordTitle is a record's line in a list, safe to show: whom the act pays or what it is
// about, however it ended.
func (v View) RecordTitle(r audit.Record) string {
	e := r.Entry
	if e.Route == "" {
		return DescribeRecord(r).Headline
	}
	if e.Documents != nil && e.Documents.Lead != "" {
		return payload.Escape(e.Documents.Lead)
	}
	lead := overview.Lead{Main: payload.Escape(cmp.Or(e.Amount, e.Route)), IsAmount: e.Amount != ""}
	if form, act, parsed := v.parseLogged(e); parsed {
		lead = overview.LeadOf(form, act, document.List{})
	}
	var fields []payload.Line
	for _, value := range loggedValues(e) {
		fields = append(fields, payload.Line{Label: value.Name, Text: payload.Escape(value.Value)})
	}
	return lead.Naming(fields).String()
}

// loggedValues reads an act's own fields without its form, which may have changed since.
func loggedValues(e audit.Entry) (values []payload.Arg) {
	own, _, _ := strings.Cut(cmp.Or(e.Payload, e.About), "\n\n")
	for line := range strings.Lines(own) {
		name, text, _ := strings.Cut(strings.TrimSuffix(line, "\n"), "=")
		values = append(values, payload.Arg{Name: name, Value: text})
	}
	return values
}

// parseLogged needs a route that still agrees with the entry.
func (v View) parseLogged(e audit.Entry) (form payload.Form, act payload.Act, parsed bool) {
	for _, r := range v.Routes {
		if r.Form.Route != e.Route {
			continue
		}
		act, err := r.Form.Parse([]byte(e.Payload))
		if err == nil && (!r.Form.HasAmount() || r.Form.FormatAmount(act.Amount) == e.Amount) {
			return r.Form, act, true
		}
	}
	return form, act, false
}

// gistOf keeps the start of values that make no act, so that the history can still say what was refused.
func gistOf(args []payload.Arg) string {
	const mostFields, mostBytes = 8, 64
	clip := func(text string) string {
		return strings.ToValidUTF8(strings.ReplaceAll(text[:min(len(text), mostBytes)], "\n", " "), "")
	}
	var gist strings.Builder
	for _, arg := range args[:min(len(args), mostFields)] {
		gist.WriteString(clip(arg.Name) + "=" + clip(arg.Value) + "\n")
	}
	return gist.String()
}
