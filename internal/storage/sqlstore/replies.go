package sqlstore

import (
	"database/sql"
	"errors"
	"fmt"

	"github.com/pulse-qr/pulse-qr/internal/storage"
)

// unsealedKey is the document that format2.sql leaves until no reply is in the clear.
const unsealedKey = "replies-unsealed"

// SealReplies seals the replies that format 1 kept in the clear, and wipes their traces from
// the file and the WAL. If it is cut short, the next call carries on.
func (db *DB) SealReplies(sealer storage.Sealer) error {
	if due, err := db.Get(unsealedKey); due == nil {
		return err
	}
	if err := db.sealAndWipe(sealer); err != nil {
		return fmt.Errorf("cannot seal the stored outputs, which takes twice the database's size in free space: %w",
			err)
	}
	return nil
}

func (db *DB) sealAndWipe(sealer storage.Sealer) error {
	const pageSize = 64 // a reply may be most of a megabyte
	for after := ""; ; {
		page, err := db.requests("key > ? AND sequence > 0 ORDER BY key LIMIT ?", after, pageSize)
		if err != nil {
			return err
		}
		if len(page) == 0 {
			break
		}
		if err := db.sealPage(page, sealer); err != nil {
			return err
		}
		after = page[len(page)-1].Key
	}
	// Old bytes linger in free pages and in the slack of used ones, until every page is written anew.
	if _, err := db.sql.Exec("VACUUM"); err != nil {
		return err
	}
	var busy bool
	if err := db.sql.QueryRow("PRAGMA wal_checkpoint(TRUNCATE)").Scan(&busy, new(int), new(int)); err != nil {
		return err
	}
	if busy {
		return errors.New("another command is reading the database; try again when it has ended")
	}
	_, err := db.sql.Exec("DELETE FROM documents WHERE key = ?", unsealedKey)
	return err
}

func (db *DB) sealPage(page []storage.Request, sealer storage.Sealer) error {
	return db.transact(func(tx *sql.Tx) error {
		for _, request := range page {
			if !request.InTheClear() {
				continue
			}
			sealed := storage.SealedReply(sealer, request.Key, request.Detail)
			_, err := tx.Exec("UPDATE requests SET detail = ? WHERE key = ?", sealed.Detail, sealed.Key)
			if err != nil {
				return err
			}
		}
		return nil
	})
}
