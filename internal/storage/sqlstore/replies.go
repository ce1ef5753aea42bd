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

// replyPages visits the finished requests, a few at a time, since a reply may be most of a megabyte.
func (db *DB) replyPages(visit func([]storage.Request) error) error {
	const pageSize = 64
	for after := ""; ; {
		page, err := db.requests("key > ? AND sequence > 0 ORDER BY key LIMIT ?", after, pageSize)
		if err != nil || len(page) == 0 {
			return err
		}
		if err := visit(page); err != nil {
			return err
		}
		after = page[len(page)-1].Key
	}
}

// EachReply visits every finished request.
func (db *DB) EachReply(visit func(storage.Request) error) error {
	return db.replyPages(func(page []storage.Request) error {
		for _, request := range page {
			if err := visit(request); err != nil {
				return err
			}
		}
		return nil
	})
}

func (db *DB) sealAndWipe(sealer storage.Sealer) error {
	if err := db.replyPages(func(page []storage.Request) error { return db.sealPage(page, sealer) }); err != nil {
		return err
	}
	// Old bytes linger in free pages and in the slack of used ones, until every page is written anew.
	// The copy that this takes may be too large for memory.
	if _, err := db.sql.Exec("PRAGMA temp_store = FILE; VACUUM; PRAGMA temp_store = MEMORY"); err != nil {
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
