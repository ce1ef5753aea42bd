// Package statedir is an app's state folder: a database and a vault, owned by one process.
package statedir

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"slices"

	"github.com/gofrs/flock"

	"github.com/pulse-qr/pulse-qr/internal/storage/sqlstore"
	"github.com/pulse-qr/pulse-qr/internal/storage/vault"
)

// Names within the folder.
const (
	Database = "state.db"
	Keys     = "keys.json"

	// Only a workstation has these.
	GateMarker  = "gate-initialised"
	LogMark     = "log-length"   // outside the database, to show when that has lost writes
	StagedFiles = "staged-files" // emptied at each start, so its name must be nobody else's
)

// ErrInUse means that another process has the folder open.
var ErrInUse = errors.New("another Pulse QR is already using this state folder; use that one, or close it first")

// Folder is a state folder that this process has locked.
type Folder struct {
	Path string
	// DB is nil until the folder is set up.
	DB   *sqlstore.DB
	lock *flock.Flock
}

// Default is where an app keeps its state unless told otherwise.
func Default(app string) string {
	base, _ := os.UserConfigDir() // with no home folder, the working folder serves
	return filepath.Join(base, "pulse-qr", app)
}

// Lock takes a folder for this process, making it if need be.
func Lock(path string) (*Folder, error) {
	if err := makePrivate(path); err != nil {
		return nil, err
	}
	f := &Folder{Path: path, lock: flock.New(filepath.Join(path, "lock"))}
	switch locked, err := f.lock.TryLock(); {
	case err != nil:
		return nil, fmt.Errorf("cannot lock the state folder: %w", err)
	case !locked:
		return nil, fmt.Errorf("%s: %w", path, ErrInUse)
	}
	return f, nil
}

// makePrivate closes a folder to other users, but only if it is empty or already
// a state folder: a slip such as --state /tmp must not lock everyone out of it.
func makePrivate(path string) error {
	if err := os.MkdirAll(path, 0o700); err != nil {
		return err
	}
	info, err := os.Stat(path)
	if err != nil || info.Mode().Perm()&0o077 == 0 || runtime.GOOS == "windows" {
		return err
	}
	entries, err := os.ReadDir(path)
	if err != nil {
		return err
	}
	ours := func(entry fs.DirEntry) bool { return entry.Name() == Keys || entry.Name() == Database }
	if len(entries) > 0 && !slices.ContainsFunc(entries, ours) {
		return fmt.Errorf("%s holds other files, and other users can enter it; "+
			"name a new or empty folder for the state", path)
	}
	return os.Chmod(path, 0o700)
}

// Open locks a folder and, if it is set up, opens its database. Keys are the
// mark of a finished set-up: with them there, a missing database is an error.
func Open(path string) (*Folder, error) {
	f, err := Lock(path)
	if err != nil {
		return nil, err
	}
	if f.Has(Keys) {
		f.DB, err = sqlstore.Open(f.File(Database))
		if err != nil {
			return nil, errors.Join(err, f.Close())
		}
	}
	return f, nil
}

// File is the path of a name in the folder.
func (f *Folder) File(name string) string { return filepath.Join(f.Path, name) }

// Has reports whether a name may exist. Only a definite "not found" is a no.
func (f *Folder) Has(name string) bool {
	_, err := os.Lstat(f.File(name))
	return !errors.Is(err, fs.ErrNotExist)
}

// SetUp makes the database, lets fill write to it, and seals the secrets last.
func (f *Folder) SetUp(
	passphrase string, secrets map[string][]byte, fill func(*sqlstore.DB) error,
) (keys *vault.Vault, recoveryKey string, err error) {
	if f.Has(Keys) {
		return nil, "", errors.New("this state folder is already set up")
	}
	if err := f.SetAside(); err != nil {
		return nil, "", err
	}
	db, err := sqlstore.Create(f.File(Database))
	if err != nil {
		return nil, "", err
	}
	err = fill(db)
	if err == nil {
		keys, recoveryKey, err = vault.Create(f.File(Keys), passphrase, secrets)
	}
	if err != nil {
		return nil, "", errors.Join(err, db.Close())
	}
	f.DB = db
	return keys, recoveryKey, nil
}

// SetAside moves keys, database and any further names to a new subfolder. It deletes nothing.
func (f *Folder) SetAside(further ...string) error {
	err := f.closeDB()
	aside := ""
	for _, name := range append([]string{Keys, Database, Database + "-wal", Database + "-shm", LogMark}, further...) {
		if err != nil || !f.Has(name) {
			continue
		}
		if aside == "" {
			aside, err = os.MkdirTemp(f.Path, "set-aside-")
			if err != nil {
				break
			}
		}
		err = os.Rename(f.File(name), filepath.Join(aside, name))
	}
	return err
}

// Close releases the folder.
func (f *Folder) Close() error { return errors.Join(f.closeDB(), f.lock.Unlock()) }

func (f *Folder) closeDB() error {
	db := f.DB
	f.DB = nil
	if db == nil {
		return nil
	}
	return db.Close()
}
