package workstation_test

import (
	"encoding/csv"
	"slices"
	"strings"
	"testing"

	"github.com/pulse-qr/pulse-qr/internal/act/history"
	"github.com/pulse-qr/pulse-qr/internal/act/outcome"
	"github.com/pulse-qr/pulse-qr/internal/sim/rig/rigtest"
)

func TestTheHistoryNamesAndFindsThePayeeHoweverTheActEnded(t *testing.T) {
	b := rigtest.Plain(t)
	b.Allowed("12.50")
	b.Ends(b.Ask("pay", "to=Müller", "amount=99999"), outcome.Used)
	b.Ends(b.Ask("pay", "amount=lots", "to=Mülheim\u202e"), outcome.Refused)
	finds := func(q history.Query, want ...string) {
		t.Helper()
		found, err := b.Workstation.SearchHistory(q)
		b.OK(err)
		var titles []string
		for _, number := range found.Numbers {
			records, err := b.Workstation.History(number, number)
			b.OK(err)
			titles = append(titles, b.Workstation.Views.Get().RecordTitle(records[0]))
		}
		if !slices.Equal(titles, want) {
			t.Errorf("%+v finds %q, not %q", q, titles, want)
		}
	}
	finds(history.Query{Text: "MUL"}, "99,999.00 USD to Müller", `pay: Mülheim\u{202E}`)
	finds(history.Query{Text: "over budget"}, "99,999.00 USD to Müller")
	finds(history.Query{Text: "paired", Result: history.OtherEvent}, "A phone was paired")
	b.Allowed("1")
	finds(history.Query{Text: "jose", Result: history.Done, Period: 7}, "12.50 USD to José", "1.00 USD to José")

	var sheet strings.Builder
	b.OK(b.Workstation.ExportSpreadsheet(&sheet, history.Query{Text: "müller"}))
	rows, err := csv.NewReader(strings.NewReader(sheet.String())).ReadAll()
	if err != nil || len(rows) != 2 || rows[1][2] != "USED" {
		t.Errorf("the export is %q (%v)", rows, err)
	}
}
