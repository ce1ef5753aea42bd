// Package recordstore keeps a phone in a store of byte strings, such as a browser's IndexedDB.
// It has no passphrase: the phone's KeyStore guards the secret that opens the seed.
package recordstore

import (
	"crypto/aes"
	"crypto/cipher"
	"crypto/rand"
	"crypto/sha256"
	"errors"
	"fmt"
	"sync"

	"github.com/go-json-experiment/json"

	"github.com/pulse-qr/pulse-qr/internal/phone"
	"github.com/pulse-qr/pulse-qr/owner"
)

// Version is the format that this release writes.
const Version = 1

const rootKey = "root"

var (
	errNoPassphrase = errors.New("a phone in a browser has no passphrase")
	errChanged      = errors.New("this app's storage was changed from elsewhere; close the app and open it again")
)

// Records is what a Store is kept in.
type Records interface {
	owner.Store
	// GetAll is Get for several keys at once.
	GetAll(keys []string) ([][]byte, error)
}

// root says which state is in use, and holds its keys.
type root struct {
	Version int `json:"version"`
	// Generation begins the name of each of the state's records.
	Generation   int    `json:"generation"`
	SealedSeed   []byte `json:"sealedSeed,omitempty"`
	SealedSecret []byte `json:"sealedSecret,omitempty"`
}

// Store is a [phone.Store].
type Store struct {
	records Records

	mu     sync.Mutex
	root   root
	stored []byte // the root's record
	closed bool
}

// Open reads the root. It writes nothing.
func Open(records Records) (*Store, error) {
	stored, err := records.Get(rootKey)
	s := &Store{records: records, stored: stored}
	if err == nil && stored != nil {
		err = json.Unmarshal(stored, &s.root)
	}
	if err == nil && s.root.Version > Version {
		err = errors.New("a newer release of Pulse QR has stored this; update the app")
	}
	return s, err
}

func (s *Store) current() root {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.root
}

// change stores a new root, and keeps a copy of it among its generation's records.
func (s *Store) change(edit func(*root)) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	next := s.root
	edit(&next)
	next.Version = Version
	text, err := json.Marshal(next)
	if err != nil {
		return err
	}
	err = swap(s.records, rootKey, s.stored, map[string][]byte{rootKey: text, next.prefix() + rootKey: text})
	if err == nil {
		s.root, s.stored = next, text
	}
	return err
}

func (r root) prefix() string { return fmt.Sprintf("%d/", r.Generation) }

func swap(store owner.Store, key string, old []byte, writes map[string][]byte) error {
	swapped, err := store.CompareAndSwap(key, old, writes)
	if err == nil && !swapped {
		return errChanged
	}
	return err
}

// State implements phone.Store.
func (s *Store) State() phone.State {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.closed || s.root.SealedSeed == nil {
		return nil
	}
	return state{s.records, s.root.prefix()}
}

// Create implements phone.Store.
func (s *Store) Create(passphrase string, seed []byte, fill func(phone.State) error) (string, error) {
	if passphrase != "" {
		return "", errNoPassphrase
	}
	if s.State() != nil {
		return "", errors.New("this app is already set up")
	}
	if err := s.change(func(r *root) { *r = root{Generation: r.Generation + 1} }); err != nil {
		return "", err
	}
	if err := fill(state{s.records, s.current().prefix()}); err != nil {
		return "", err
	}
	secret := rand.Text()
	sealing, err := cipherOf(secret)
	if err != nil {
		return "", err
	}
	return secret, s.change(func(r *root) { r.SealedSeed = sealing.Seal(nil, nil, seed, nil) })
}

// cipherOf does no stretching, since a secret is random.
func cipherOf(secret string) (cipher.AEAD, error) {
	key := sha256.Sum256([]byte(secret))
	block, err := aes.NewCipher(key[:])
	if err != nil {
		return nil, err
	}
	return cipher.NewGCMWithRandomNonce(block)
}

// Seed implements phone.Keys.
func (s *Store) Seed(secret string) ([]byte, error) {
	sealing, err := cipherOf(secret)
	if err != nil {
		return nil, err
	}
	seed, err := sealing.Open(nil, nil, s.current().SealedSeed, nil)
	if err != nil {
		return nil, errors.New("the stored key does not open; start again, and pair again")
	}
	return seed, nil
}

// SetAside implements phone.Store.
func (s *Store) SetAside() error {
	if s.State() == nil {
		return nil
	}
	return s.change(func(r *root) { *r = root{Generation: r.Generation + 1} })
}

// Close implements phone.Store.
func (s *Store) Close() error {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.closed = true
	return nil
}

// CheckPassphrase refuses any.
func (*Store) CheckPassphrase(string) error { return errNoPassphrase }

// ChangePassphrase fails.
func (*Store) ChangePassphrase(_, _ string) error { return errNoPassphrase }

// SaveSealedSecret implements phone.Keys.
func (s *Store) SaveSealedSecret(sealed []byte) error {
	return s.change(func(r *root) { r.SealedSecret = sealed })
}

// SealedSecret implements phone.Keys.
func (s *Store) SealedSecret() ([]byte, error) { return s.current().SealedSecret, nil }

// HasSealedSecret implements phone.Keys.
func (s *Store) HasSealedSecret() bool { return s.current().SealedSecret != nil }
