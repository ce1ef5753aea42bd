package rigtest

import (
	"database/sql"
	"errors"
	"path/filepath"
	"slices"

	"github.com/go-json-experiment/json"

	"github.com/pulse-qr/pulse-qr/internal/storage"
	"github.com/pulse-qr/pulse-qr/internal/storage/sqlstore"
	"github.com/pulse-qr/pulse-qr/internal/storage/statedir"
	"github.com/pulse-qr/pulse-qr/internal/storage/vault"
	"github.com/pulse-qr/pulse-qr/internal/workstation/audit"
	"github.com/pulse-qr/pulse-qr/pulse"
)

// LengthenLog adds edited copies of a closed workstation's first act, until its log has this length.
// They are for lists to read: the chain is signed, so it unlocks, but they belong to no ticket.
func LengthenLog(dir, secret string, length int64, edit func(sequence int64, copied *audit.Record)) error {
	keys, err := vault.Open(filepath.Join(dir, statedir.Keys), secret)
	if err != nil {
		return err
	}
	seed, _ := keys.Get("executor")
	key, path := pulse.KeyFromSeed([32]byte(seed)), filepath.Join(dir, statedir.Database)
	db, err := sqlstore.Open(path)
	if err != nil {
		return err
	}
	defer db.Close()
	records, err := audit.Read(db, 1, length)
	first := slices.IndexFunc(records, func(r audit.Record) bool { return r.Entry.Act != nil })
	if first < 0 {
		return errors.Join(errors.New("the log has no act"), err)
	}
	records[first].Entry.Act.Challenge.TicketHash = pulse.Hash{}

	log := &oneWrite{}
	log.checkpoint, err = db.Get(storage.CheckpointKey)
	if err != nil {
		return err
	}
	handle, err := sql.Open("sqlite", path)
	if err != nil {
		return err
	}
	defer handle.Close()
	log.tx, err = handle.Begin()
	for sequence := int64(len(records)) + 1; sequence <= length && err == nil; sequence++ {
		copied := records[first]
		edit(sequence, &copied)
		_, err = audit.Append(log, key, copied, storage.Request{})
	}
	if err != nil {
		return err
	}
	_, err = log.tx.Exec("UPDATE documents SET value = ? WHERE key = ?", log.checkpoint, storage.CheckpointKey)
	return errors.Join(err, log.tx.Commit())
}

// oneWrite is as much of a database as audit.Append uses, in one transaction.
type oneWrite struct {
	storage.Database
	tx         *sql.Tx
	checkpoint []byte
}

func (w *oneWrite) Load(_ string, end any) error { return json.Unmarshal(w.checkpoint, end) }

func (w *oneWrite) Append(link storage.Link, checkpoint []byte, _ storage.Request) error {
	w.checkpoint = checkpoint
	_, err := w.tx.Exec("INSERT INTO receipts VALUES (?, ?, ?)", link.Sequence, link.Receipt, link.Entry)
	return err
}
