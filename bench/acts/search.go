package main

import (
	"database/sql"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"time"

	"github.com/pulse-qr/pulse-qr/bench/cputime"
	"github.com/pulse-qr/pulse-qr/internal/act/history"
	"github.com/pulse-qr/pulse-qr/internal/sim/rig"
	"github.com/pulse-qr/pulse-qr/internal/sim/rig/rigtest"
	"github.com/pulse-qr/pulse-qr/internal/storage/statedir"
	"github.com/pulse-qr/pulse-qr/internal/workstation/audit"
)

type searchCommand struct {
	Acts int64 `default:"100000" help:"Acts of history. The target is for the default."`
}

// The queries find one act, none, and all of them.
var searches = []history.Query{
	{Text: "müller 7777 invoice"}, {Text: "nobody"}, {Text: "e"}, {Text: "söhne muller", Result: history.Done},
	{Result: history.NotDone}, {Text: "invoice", Period: 30},
}

const searchPassphrase = "only for this benchmark"

func (c *searchCommand) Run(r *run) error {
	if err := c.writeHistories(r.dir); err != nil {
		return err
	}
	apps, err := rig.New(r.dir, rig.Options{Passphrase: searchPassphrase})
	if err != nil {
		return err
	}
	defer apps.Close()
	return errors.Join(
		c.measure(r, "the workstation", apps.Workstation.SearchHistory),
		c.measure(r, "the phone", apps.Phone.SearchHistory))
}

func (c *searchCommand) measure(r *run, app string, search func(history.Query) (history.Matches, error)) (err error) {
	var found history.Matches
	reading := cputime.Of(func() { found, err = search(history.Query{Text: "söhne"}) })
	if err != nil || int64(found.Len()) < c.Acts*9/10 {
		return errors.Join(fmt.Errorf("%s found only %d acts", app, found.Len()), err)
	}
	var medians []float64
	for _, query := range searches {
		var times []time.Duration
		for range 9 {
			began := time.Now()
			if _, err := search(query); err != nil {
				return err
			}
			times = append(times, time.Since(began))
		}
		medians = append(medians, percentile(times, 50))
	}
	r.report("the slowest search on "+app, slices.Max(medians), 100, "ms",
		fmt.Sprintf("(after reading the history once, in %.1f s of processor time)", reading.Seconds()))
	return nil
}

// writeHistories makes one real act, and copies it with another payee each time.
func (c *searchCommand) writeHistories(dir string) error {
	apps, err := rig.New(dir, rig.Options{Passphrase: searchPassphrase})
	if err != nil {
		return err
	}
	err = grant(apps, nil, "pay")
	if err == nil {
		_, err = pay(apps)
	}
	workstationDir := apps.Workstation.Dir()
	if err := errors.Join(err, apps.Close()); err != nil {
		return err
	}
	err = rigtest.LengthenLog(workstationDir, searchPassphrase, c.Acts, func(n int64, act *audit.Record) {
		act.Entry.Payload = fmt.Sprintf("to=Müller & Söhne %d\namount=12.50\nmemo=Invoice %d for flour\n", n, 7*n)
	})
	if err != nil {
		return err
	}
	db, err := sql.Open("sqlite", filepath.Join(dir, "phone", statedir.Database))
	if err != nil {
		return err
	}
	_, err = db.Exec(`WITH RECURSIVE copies(n) AS (SELECT 2 UNION ALL SELECT n + 1 FROM copies WHERE n < ?)
		INSERT INTO decisions (challenge, payload_hash, detail)
		SELECT randomblob(32), randomblob(32), CAST(json_set(CAST(detail AS TEXT), '$.lines[0].Text',
			'Müller & Söhne ' || n || ', invoice ' || (7 * n) || ' for flour') AS BLOB)
		FROM copies, decisions WHERE sequence = 1`, c.Acts)
	return errors.Join(err, db.Close())
}
