// Package diskstore keeps a workstation in a state folder: SQLite, a sealed key
// file, route files, and the gate's copies of delegates' files.
package diskstore

import (
	"errors"
	"fmt"
	"io"
	"os"

	"github.com/pulse-qr/pulse-qr/gate"
	"github.com/pulse-qr/pulse-qr/internal/storage"
	"github.com/pulse-qr/pulse-qr/internal/storage/sqlstore"
	"github.com/pulse-qr/pulse-qr/internal/storage/statedir"
	"github.com/pulse-qr/pulse-qr/internal/storage/vault"
	"github.com/pulse-qr/pulse-qr/internal/workstation"
	"github.com/pulse-qr/pulse-qr/internal/workstation/backup"
	"github.com/pulse-qr/pulse-qr/internal/workstation/integrity"
	"github.com/pulse-qr/pulse-qr/internal/workstation/route"
)

// OpenWorkstation opens the workstation in a state folder, which it holds until it is closed.
func OpenWorkstation(dir string, config workstation.Config) (*workstation.Workstation, error) {
	folder, err := statedir.Open(dir)
	if err != nil {
		return nil, err
	}
	if folder.DB == nil && folder.Has(statedir.GateMarker) {
		err := fmt.Errorf("the keys of %s are missing; restore a backup, or move the folder away to set up anew", dir)
		return nil, errors.Join(err, folder.Close())
	}
	spool, err := route.OpenSpool(folder.File(statedir.StagedFiles))
	if err != nil {
		return nil, errors.Join(err, folder.Close())
	}
	return workstation.Open(&store{folder: folder, spool: spool}, config)
}

// store is a workstation.Storage.
type store struct {
	folder *statedir.Folder
	spool  *route.Spool
	// marked stands before the folder's database, which set-up and a restore replace.
	marked *integrity.Database
}

func (s *store) Dir() string         { return s.folder.Path }
func (s *store) RouteFolder() string { return s.folder.File(route.Folder) }
func (s *store) Spool() *route.Spool { return s.spool }
func (s *store) Close() error        { return s.folder.Close() }

func (s *store) GateMarker() gate.Marker { return gate.FileMarker(s.folder.File(statedir.GateMarker)) }

func (s *store) Database() storage.Database {
	if s.folder.DB == nil {
		return nil
	}
	return s.database()
}

func (s *store) database() *integrity.Database {
	if s.marked == nil || s.marked.DB != s.folder.DB {
		s.marked = &integrity.Database{DB: s.folder.DB, Dir: s.folder.Path}
	}
	return s.marked
}

func (s *store) Check(keys storage.Vault) error {
	if err := s.database().CheckAtUnlock(keys); err != nil {
		return err
	}
	if onDisk, ok := keys.(*vault.Vault); ok {
		_ = onDisk.Upgrade() // the older key file still serves, and the next unlock tries again
	}
	return s.folder.DB.SealReplies(keys)
}

func (s *store) Tally(keys storage.Sealer) {
	_, _ = s.database().Tally(keys) // the next Check meets the same damage, and reports it
}

func (s *store) SetUp(
	passphrase string, secrets map[string][]byte, fill func(storage.Documents) error,
) (storage.Vault, string, error) {
	return s.folder.SetUp(passphrase, secrets, func(db *sqlstore.DB) error {
		return errors.Join(fill(db), os.MkdirAll(s.RouteFolder(), 0o700))
	})
}

func (s *store) OpenVault(secret string) (storage.Vault, error) {
	return vault.Open(s.folder.File(statedir.Keys), secret)
}

func (s *store) Backup(to io.Writer, passphrase string) error {
	return backup.Write(s.folder.Path, to, passphrase)
}

func (s *store) Restore(from io.Reader, secret string) (err error) {
	if err := backup.RestoreInto(s.folder, from, secret); err != nil {
		return err
	}
	s.folder.DB, err = sqlstore.Open(s.folder.File(statedir.Database))
	return err
}
