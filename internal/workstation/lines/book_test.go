package lines_test

import (
	"errors"
	"path/filepath"
	"testing"

	"github.com/pulse-qr/pulse-qr/internal/act/outcome"
	"github.com/pulse-qr/pulse-qr/internal/act/payload"
	"github.com/pulse-qr/pulse-qr/internal/storage/sqlstore"
	"github.com/pulse-qr/pulse-qr/internal/workstation/lines"
)

func TestABackupMadeMidwayCallsNoLineUnpaid(t *testing.T) {
	db, err := sqlstore.Create(filepath.Join(t.TempDir(), "state.db"))
	if err != nil {
		t.Fatal(err)
	}
	defer db.Close()
	book := lines.NewBook(db)
	act := payload.Act{Rows: [][]payload.Value{{{Text: "Ann"}}, {{Text: "Bob"}}, {{Text: "Cy"}}}}
	err = errors.Join(
		book.Open(lines.NewPlan(lines.Request{Key: "k"}, payload.Form{}, act), 1),
		book.Begin("k", 1, 1), book.End("k", 1, outcome.LinePaid, ""), book.Begin("k", 2, 1))
	crashed, crashErr := book.Interrupted("k", false, 2)
	restored, restoreErr := book.Interrupted("k", true, 2)
	if err := errors.Join(err, crashErr, restoreErr); err != nil {
		t.Fatal(err)
	}
	if got := crashed.Summary(); got != "paid: line 1; not paid: line 3; unknown: line 2" {
		t.Error("after a crash:", got)
	}
	if got := restored.Summary(); got != "paid: line 1; unknown: lines 2-3" {
		t.Error("after a restore:", got)
	}
}
