// Package diskstore keeps a phone's state and keys in a folder: a SQLite
// database and a vault, locked to one process.
package diskstore

import (
	"bytes"
	"errors"
	"os"

	"github.com/natefinch/atomic"

	"github.com/pulse-qr/pulse-qr/internal/phone"
	"github.com/pulse-qr/pulse-qr/internal/storage/sqlstore"
	"github.com/pulse-qr/pulse-qr/internal/storage/statedir"
	"github.com/pulse-qr/pulse-qr/internal/storage/vault"
)

const (
	seedName         = "owner-seed"
	sealedSecretFile = "key-store.sealed"
)

// DefaultDir is where a desktop keeps the phone's state unless told otherwise.
func DefaultDir() string { return statedir.Default("phone") }

// OpenPhone opens a phone on the folder dir, which it makes if need be. Closing the phone releases it.
func OpenPhone(dir string, config phone.Config) (*phone.Phone, error) {
	folder, err := statedir.Open(dir)
	if err != nil {
		return nil, err
	}
	return phone.Open(store{folder}, config)
}

// store is a [phone.Store].
type store struct{ folder *statedir.Folder }

func (s store) State() phone.State {
	if s.folder.DB == nil {
		return nil // a nil *DB would make an interface that is not nil
	}
	return s.folder.DB
}

func (s store) Create(passphrase string, seed []byte, fill func(phone.State) error) (string, error) {
	secrets := map[string][]byte{seedName: seed}
	_, recoveryKey, err := s.folder.SetUp(passphrase, secrets, func(db *sqlstore.DB) error { return fill(db) })
	return recoveryKey, err
}

func (s store) SetAside() error { return s.folder.SetAside(sealedSecretFile) }

func (s store) Close() error { return s.folder.Close() }

func (store) CheckPassphrase(passphrase string) error { return vault.CheckPassphrase(passphrase) }

func (s store) Seed(secret string) ([]byte, error) {
	opened, err := s.openVault(secret)
	if err != nil {
		return nil, err
	}
	seed, _ := opened.Get(seedName)
	return seed, nil
}

func (s store) ChangePassphrase(old, next string) error {
	opened, err := s.openVault(old)
	if err != nil {
		return err
	}
	return opened.SetPassphrase(next)
}

func (s store) openVault(secret string) (*vault.Vault, error) {
	opened, err := vault.Open(s.folder.File(statedir.Keys), secret)
	if errors.Is(err, vault.ErrWrongSecret) {
		// The vault's own message offers a recovery key, which a phone's owner never gets.
		err = errors.New("that is not the passphrase; check it and try again")
	}
	return opened, err
}

func (s store) SaveSealedSecret(sealed []byte) error {
	return atomic.WriteFile(s.folder.File(sealedSecretFile), bytes.NewReader(sealed))
}

func (s store) SealedSecret() ([]byte, error) { return os.ReadFile(s.folder.File(sealedSecretFile)) }

func (s store) HasSealedSecret() bool { return s.folder.Has(sealedSecretFile) }
