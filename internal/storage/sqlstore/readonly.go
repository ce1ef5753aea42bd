package sqlstore

import (
	"errors"
	"fmt"
	"io"
	"net/url"
	"os"
)

// OpenToRead writes nothing, and so leaves an older format as it is. It may be used while another
// process has the database open, and on a disk that is full or read-only.
func OpenToRead(path string) (*DB, error) {
	db, err := connect(path, url.Values{"mode": {"ro"}}, (*DB).checkFormat)
	if !diskRefused(err) {
		return db, err
	}
	// SQLite could not make the index that its processes share, so no other process has the database
	// open. Without a WAL the file is all there is; with one, the index can be kept in memory.
	alone := url.Values{"mode": {"ro"}, "immutable": {"1"}}
	if wal, err := os.Stat(path + "-wal"); err == nil && wal.Size() > 0 {
		alone = url.Values{"mode": {"ro"}, "vfs": {"unix-none"}, "_pragma": {"locking_mode(EXCLUSIVE)"}}
	}
	if db, err := connect(path, alone, (*DB).checkFormat); err == nil {
		return db, nil
	}
	return nil, err
}

// Freeze makes every later read see the database as it is now. It is for one opened with OpenToRead.
func (db *DB) Freeze() error {
	_, err := db.sql.Exec("BEGIN; SELECT count(*) FROM sqlite_schema")
	return err
}

// CheckStructure reads every page, and compares each index with its table.
func (db *DB) CheckStructure() error {
	var verdict string
	err := db.sql.QueryRow("PRAGMA integrity_check(1)").Scan(&verdict)
	if err == nil && verdict != "ok" {
		err = errors.New(verdict)
	}
	if err != nil {
		return fmt.Errorf("the database is damaged: %w", err)
	}
	return nil
}

// Size is how many bytes WriteTo writes, once the database is frozen.
func (db *DB) Size() (size int64, err error) {
	err = db.sql.QueryRow("SELECT page_count * page_size FROM pragma_page_count, pragma_page_size").Scan(&size)
	return size, err
}

// WriteTo writes the database as one file, with what its WAL holds. It needs no room on any disk.
func (db *DB) WriteTo(to io.Writer) (written int64, err error) {
	pages, err := db.sql.Query("SELECT data FROM sqlite_dbpage ORDER BY pgno")
	if err != nil {
		return 0, err
	}
	defer pages.Close()
	for pages.Next() {
		var page []byte
		if err := pages.Scan(&page); err != nil {
			return written, err
		}
		count, err := to.Write(page)
		written += int64(count)
		if err != nil {
			return written, err
		}
	}
	return written, pages.Err()
}

// EachDocument visits the documents whose keys start with prefix. visit must not use the database.
func (db *DB) EachDocument(prefix string, visit func(value []byte) error) error {
	rows, err := db.sql.Query("SELECT value FROM documents WHERE key >= ? AND key < ?", prefix, prefix+"\x7f")
	if err != nil {
		return err
	}
	defer rows.Close()
	for rows.Next() {
		var value []byte
		if err := rows.Scan(&value); err != nil {
			return err
		}
		if err := visit(value); err != nil {
			return err
		}
	}
	return rows.Err()
}
