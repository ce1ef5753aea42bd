// Package memstore keeps a workstation in memory, for simulations. It seals
// nothing, and has only the built-in routes.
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

var errNoBackups = errors.New("a workstation in memory has no backups")

// Store is a workstation.Storage. The zero Store is not set up, and a closed one can be opened again.
type Store struct {
	db     storage.Database
	keys   *plainVault
	marker marker
}

func (s *Store) Dir() string                     { return "" }
func (s *Store) RouteFolder() string             { return "" }
func (s *Store) Spool() *route.Spool             { return nil }
func (s *Store) Database() storage.Database      { return s.db }
func (s *Store) GateMarker() gate.Marker         { return &s.marker }
func (s *Store) Backup(io.Writer, string) error  { return errNoBackups }
func (s *Store) Restore(io.Reader, string) error { return errNoBackups }
func (s *Store) Check(storage.Vault) error       { return nil }
func (s *Store) Tally(storage.Sealer)            {}
func (s *Store) Close() error                    { return nil }

func (s *Store) SetUp(
	passphrase string, secrets map[string][]byte, fill func(storage.Documents) error,
) (storage.Vault, string, error) {
	if s.db != nil {
		return nil, "", errors.New("this store is already set up")
	}
	db := NewDatabase()
	if err := fill(db); err != nil {
		return nil, "", err
	}
	s.db, s.keys = db, &plainVault{passphrase: passphrase, recoveryKey: rand.Text(), secrets: secrets}
	return s.keys, s.keys.recoveryKey, nil
}

func (s *Store) OpenVault(secret string) (storage.Vault, error) { return s.keys, s.keys.Check(secret) }

type marker bool

func (m *marker) Exists() (bool, error) { return bool(*m), nil }

func (m *marker) Set() error {
	*m = true
	return nil
}

type plainVault struct {
	mu                      sync.Mutex
	passphrase, recoveryKey string
	secrets                 map[string][]byte
}

func (v *plainVault) Get(name string) ([]byte, bool) {
	v.mu.Lock()
	defer v.mu.Unlock()
	value, found := v.secrets[name]
	return value, found
}

func (v *plainVault) Set(name string, value []byte) error {
	v.mu.Lock()
	defer v.mu.Unlock()
	v.secrets[name] = slices.Clone(value)
	if value == nil {
		delete(v.secrets, name)
	}
	return nil
}

func (v *plainVault) Names(prefix string) (names []string) {
	v.mu.Lock()
	defer v.mu.Unlock()
	for _, name := range slices.Sorted(maps.Keys(v.secrets)) {
		if rest, found := strings.CutPrefix(name, prefix); found {
			names = append(names, rest)
		}
	}
	return names
}

func (v *plainVault) Check(secret string) error {
	v.mu.Lock()
	defer v.mu.Unlock()
	if secret == "" || secret != v.passphrase && secret != v.recoveryKey {
		return vault.ErrWrongSecret
	}
	return nil
}

func (v *plainVault) SetPassphrase(passphrase string) error {
	v.mu.Lock()
	defer v.mu.Unlock()
	v.passphrase = passphrase
	return nil
}

func (*plainVault) Seal(_ string, plain []byte) []byte { return plain }

func (*plainVault) Unseal(_ string, sealed []byte) ([]byte, error) { return sealed, nil }
