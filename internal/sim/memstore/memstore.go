// Package memstore keeps a workstation in memory, for simulations, and if asked in
// a browser's records too. It seals nothing, and has only the built-in routes.
package memstore

import (
	"crypto/rand"
	"errors"
	"io"
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/pulse-qr/pulse-qr/gate"
	"github.com/pulse-qr/pulse-qr/internal/storage"
	"github.com/pulse-qr/pulse-qr/internal/storage/vault"
	"github.com/pulse-qr/pulse-qr/internal/workstation/route"
)

const vaultKey, markerKey = "memstore/vault", "memstore/marker"

var errNoBackups = errors.New("a workstation in memory has no backups")

// Store is a workstation.Storage. The zero Store is not set up, and a closed one can be opened again.
type Store struct {
	db   *Database
	keys *plainVault // nil until it is set up
}

// Open returns a store that goes on from what the records hold, and writes every change to them.
func Open(records Records) (*Store, error) {
	s := &Store{db: NewDatabase()}
	s.db.durable = records
	var stored *vaultContents
	err := s.db.Load(vaultKey, &stored)
	if stored != nil {
		s.keys = &plainVault{db: s.db, vaultContents: *stored}
	}
	return s, err
}

// Database is nil until the store is set up.
func (s *Store) Database() storage.Database {
	if s.keys == nil {
		return nil
	}
	return s.db
}

func (s *Store) Dir() string                     { return "" }
func (s *Store) RouteFolder() string             { return "" }
func (s *Store) Spool() *route.Spool             { return nil }
func (s *Store) GateMarker() gate.Marker         { return marker{s.db} }
func (s *Store) Backup(io.Writer, string) error  { return errNoBackups }
func (s *Store) Restore(io.Reader, string) error { return errNoBackups }
func (s *Store) Check(storage.Vault) error       { return nil }
func (s *Store) Tally(storage.Sealer)            {}
func (s *Store) Close() error                    { return nil }

func (s *Store) SetUp(
	passphrase string, secrets map[string][]byte, fill func(storage.Documents) error,
) (storage.Vault, string, error) {
	if s.keys != nil {
		return nil, "", errors.New("this store is already set up")
	}
	if s.db == nil {
		s.db = NewDatabase()
	}
	if err := fill(s.db); err != nil {
		return nil, "", err
	}
	keys := &plainVault{db: s.db}
	if err := keys.save(vaultContents{passphrase, rand.Text(), secrets}); err != nil {
		return nil, "", err
	}
	s.keys = keys
	return keys, keys.RecoveryKey, nil
}

func (s *Store) OpenVault(secret string) (storage.Vault, error) { return s.keys, s.keys.Check(secret) }

type marker struct{ db *Database }

func (m marker) Exists() (set bool, err error) {
	err = m.db.Load(markerKey, &set)
	return set, err
}

func (m marker) Set() error { return m.db.Save(markerKey, true) }

type vaultContents struct {
	Passphrase, RecoveryKey string
	Secrets                 map[string][]byte
}

type plainVault struct {
	db *Database
	mu sync.Mutex
	vaultContents
}

func (v *plainVault) save(next vaultContents) error {
	err := v.db.Save(vaultKey, next)
	if err == nil {
		v.vaultContents = next
	}
	return err
}

func (v *plainVault) Get(name string) ([]byte, bool) {
	v.mu.Lock()
	defer v.mu.Unlock()
	value, found := v.Secrets[name]
	return value, found
}

func (v *plainVault) Set(name string, value []byte) error {
	v.mu.Lock()
	defer v.mu.Unlock()
	secrets := maps.Clone(v.Secrets)
	secrets[name] = slices.Clone(value)
	if value == nil {
		delete(secrets, name)
	}
	return v.save(vaultContents{v.Passphrase, v.RecoveryKey, secrets})
}

func (v *plainVault) Names(prefix string) (names []string) {
	v.mu.Lock()
	defer v.mu.Unlock()
	for _, name := range slices.Sorted(maps.Keys(v.Secrets)) {
		if rest, found := strings.CutPrefix(name, prefix); found {
			names = append(names, rest)
		}
	}
	return names
}

func (v *plainVault) Check(secret string) error {
	v.mu.Lock()
	defer v.mu.Unlock()
	if secret == "" || secret != v.Passphrase && secret != v.RecoveryKey {
		return vault.ErrWrongSecret
	}
	return nil
}

func (v *plainVault) SetPassphrase(passphrase string) error {
	v.mu.Lock()
	defer v.mu.Unlock()
	return v.save(vaultContents{passphrase, v.RecoveryKey, v.Secrets})
}

func (*plainVault) Seal(_ string, plain []byte) []byte { return plain }

func (*plainVault) Unseal(_ string, sealed []byte) ([]byte, error) { return sealed, nil }
