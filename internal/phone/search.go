package phone

import (
	"slices"

	"github.com/pulse-qr/pulse-qr/internal/act/history"
)

// SearchHistory finds decisions, by the numbers that History takes. The first search after an unlock
// reads the whole history, so a screen should make one early, and never wait for one.
func (p *Phone) SearchHistory(q history.Query) (history.Matches, error) {
	var index *history.Index
	var count int64
	_ = p.loop.Read(func() error {
		index, count = p.index, p.decisions
		return nil
	})
	if index == nil {
		return history.Matches{}, ErrLocked
	}
	return index.Search(q, p.config.Clock(), count, p.searchEntries)
}

func (p *Phone) searchEntries(first, last int64) (entries []history.Entry, err error) {
	details, err := p.storedDecisions(first, last)
	for _, detail := range details {
		entry := history.Damaged
		if decision, _ := decodeDecision(detail, nil); decision != nil {
			entry = decision.searchEntry()
		}
		entries = append(entries, entry)
	}
	return entries, err
}

func (d Decision) searchEntry() history.Entry {
	entry := history.Entry{ID: d.Challenge, At: d.At, Result: history.NotDone}
	if d.Outcome != "" {
		entry.Result = history.ResultOf(d.Outcome)
	} else if d.Approved {
		entry.Result = history.Unsure
	}
	texts := []string{d.Verdict(), d.Workstation, d.Delegate, d.Route, d.Lead.String()}
	for _, line := range slices.Concat(d.Lines, d.Described, slices.Concat(d.Batch...)) {
		texts = append(texts, line.Text)
	}
	return entry.WithTexts(d.Amount, texts...)
}
