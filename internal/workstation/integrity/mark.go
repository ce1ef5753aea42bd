package integrity

import (
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"
	"os"
	"path/filepath"
	"strings"
	"sync"

	"github.com/pulse-qr/pulse-qr/gate"
	"github.com/pulse-qr/pulse-qr/internal/storage"
	"github.com/pulse-qr/pulse-qr/internal/storage/sqlstore"
	"github.com/pulse-qr/pulse-qr/internal/storage/statedir"
	"github.com/pulse-qr/pulse-qr/internal/storage/transaction"
	"github.com/pulse-qr/pulse-qr/internal/workstation/audit"
)

// Mark is how far the database is known to have come. SQLite drops a damaged WAL without a word,
// and what remains agrees with itself, so only a mark in another file can show the loss.
//
// It is written after the database's own write, and so is never ahead of a whole database. A mark
// that is missing, torn or could not be written says less, but never accuses.
type Mark struct {
	LogLength int64
	// Revision is the gate's when it last spent budget. An act spends before it has a log entry.
	Revision uint64
}

// ReadMark returns a folder's mark, or zero. Beside a running app, read it before the database.
func ReadMark(dir string) (mark Mark) {
	text, _ := os.ReadFile(filepath.Join(dir, statedir.LogMark))
	if _, err := binary.Decode(text, binary.BigEndian, &mark); err != nil || string(text) != string(mark.encode()) {
		return Mark{}
	}
	return mark
}

func (m Mark) encode() []byte {
	text, _ := binary.Append(nil, binary.BigEndian, m) // it fails only for types of no fixed size
	return binary.BigEndian.AppendUint32(text, crc32.ChecksumIEEE(text))
}

// Check fails if the database has lost writes that the mark saw.
func (m Mark) Check(db storage.Database) error {
	reached, err := markOf(db)
	switch {
	case err != nil:
		return err
	case reached.LogLength < m.LogLength:
		return fmt.Errorf("the log has %d entries, and once had %d: %w", reached.LogLength, m.LogLength, errLostWrites)
	case reached.Revision < m.Revision:
		return fmt.Errorf("an approved act is missing: %w", errLostWrites)
	}
	return nil
}

var errLostWrites = errors.New("the database lost its latest writes, or an older copy was put back")

func markOf(db storage.Database) (Mark, error) {
	end, err := audit.End(db)
	if err != nil {
		return Mark{}, err
	}
	revision, err := transaction.Revision(db)
	return Mark{end.ChainLength, revision}, err
}

// Database is the app's database, which moves the folder's mark with each log entry and each spending.
type Database struct {
	*sqlstore.DB
	Dir string

	marking sync.Mutex
}

// Append is the database's own, and then moves the mark.
func (db *Database) Append(link storage.Link, checkpoint []byte, finished storage.Request) error {
	err := db.DB.Append(link, checkpoint, finished)
	if err == nil {
		db.raise(Mark{LogLength: link.Sequence})
	}
	return err
}

// CompareAndSwap is the database's own. If it spends budget, the mark moves before the act can start.
func (db *Database) CompareAndSwap(key string, old []byte, writes map[string][]byte) (bool, error) {
	swapped, err := db.DB.CompareAndSwap(key, old, writes)
	for written := range writes {
		if swapped && strings.HasPrefix(written, gate.ActKeyPrefix) {
			revision, _ := transaction.Revision(db.DB) // zero leaves the mark as it is
			db.raise(Mark{Revision: revision})
		}
	}
	return swapped, err
}

// raise overwrites the file in place, which needs no free space. See Mark for why a failure is let go.
func (db *Database) raise(to Mark) {
	db.marking.Lock()
	defer db.marking.Unlock()
	old := ReadMark(db.Dir)
	raised := Mark{max(old.LogLength, to.LogLength), max(old.Revision, to.Revision)}
	if raised == old {
		return
	}
	file, err := os.OpenFile(filepath.Join(db.Dir, statedir.LogMark), os.O_WRONLY|os.O_CREATE, 0o600)
	if err != nil {
		return
	}
	defer file.Close()
	text := raised.encode()
	if _, err := file.Write(text); err == nil && file.Truncate(int64(len(text))) == nil {
		_ = file.Sync()
	}
}
