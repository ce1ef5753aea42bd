package history

import (
	"slices"
	"testing"
	"time"

	"github.com/pulse-qr/pulse-qr/pulse"
)

func TestSearch(t *testing.T) {
	now := time.Date(2026, 3, 10, 9, 0, 0, 0, time.Local)
	ago := func(hours time.Duration) pulse.Millis { return pulse.MillisOf(now.Add(-hours * time.Hour)) }
	entries := []Entry{
		Entry{At: ago(900), Result: Done}.WithTexts("1,249.90 EUR", "Müller & Söhne", "DE89370400440532013000"),
		Entry{At: ago(10), Result: NotDone}.WithTexts("12.50 EUR", "Große Straße"),
		Entry{At: ago(1), Result: Unsure, ID: pulse.Hash{3}}.WithTexts("", "Mu\u0308l\u200bler 100%"),
	}
	var index Index
	finds := func(q Query, want ...int64) {
		t.Helper()
		read := func(first, last int64) ([]Entry, error) { return entries[first-1 : last], nil }
		found, err := index.Search(q, now, int64(len(entries)), read)
		if err != nil || !slices.Equal(found.Numbers, want) {
			t.Errorf("%+v finds %v, not %v (%v)", q, found.Numbers, want, err)
		}
	}
	for text, want := range map[string][]int64{
		"muller": {1, 3}, " SÖHNE  müller\r\n": {1}, "grosse": {2}, "de89 3704 0044": {1}, "%": {3}, "nobody": nil,
		"1249.90": {1}, "1,249.90": {1}, "1.249,90": {1}, "12,50": {2}, "2026-03-09": {2}, "march": {2, 3},
	} {
		finds(Query{Text: text}, want...)
	}
	finds(Query{Period: 1}, 3)
	finds(Query{Period: 7}, 2, 3)
	finds(Query{Text: "muller", Result: Done}, 1)

	entries[2].Result = Done
	index.Replace(entries[2])
	finds(Query{Result: Done}, 1, 3)
	entries = append(entries, Damaged)
	finds(Query{Text: "nobody"}, 4)
}
