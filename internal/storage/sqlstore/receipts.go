package sqlstore

import (
	"database/sql"

	"github.com/pulse-qr/pulse-qr/internal/storage"
)

// Append adds a link and moves the checkpoint, and in the same write gives a
// request, if it has a key, its reply.
func (db *DB) Append(link storage.Link, checkpoint []byte, finished storage.Request) error {
	return db.transact(func(tx *sql.Tx) error {
		_, err := tx.Exec("INSERT INTO receipts VALUES (?, ?, ?)", link.Sequence, link.Receipt, link.Entry)
		if err != nil {
			return err
		}
		if _, err := tx.Exec(putDocument, storage.CheckpointKey, checkpoint); err != nil || finished.Key == "" {
			return err
		}
		_, err = tx.Exec("UPDATE requests SET detail = ?, sequence = ? WHERE key = ?",
			finished.Detail, link.Sequence, finished.Key)
		return err
	})
}

// Links returns the links numbered first to last, oldest first.
func (db *DB) Links(first, last int64) ([]storage.Link, error) {
	return collect(db, func(l *storage.Link) []any { return []any{&l.Sequence, &l.Receipt, &l.Entry} },
		"SELECT sequence, receipt, entry FROM receipts WHERE sequence BETWEEN ? AND ? ORDER BY sequence", first, last)
}

// AddRequest journals a request before anything is done for it.
func (db *DB) AddRequest(key string, entry []byte) error {
	return db.transact(func(tx *sql.Tx) error {
		if _, err := tx.Exec("DELETE FROM requests WHERE key = ? AND sequence > 0", key); err != nil {
			return err
		}
		_, err := tx.Exec("INSERT INTO requests (key, detail) VALUES (?, ?)", key, entry)
		return err
	})
}

// Request returns the request with this key, or nil.
func (db *DB) Request(key string) (*storage.Request, error) {
	found, err := db.requests("key = ?", key)
	if len(found) == 0 {
		return nil, err
	}
	return &found[0], err
}

// UnfinishedRequests returns the requests that have no receipt.
func (db *DB) UnfinishedRequests() ([]storage.Request, error) { return db.requests("sequence = 0") }

func (db *DB) requests(where string, args ...any) ([]storage.Request, error) {
	return collect(db, func(r *storage.Request) []any { return []any{&r.Key, &r.Detail, &r.Sequence} },
		"SELECT key, detail, sequence FROM requests WHERE "+where, args...)
}
