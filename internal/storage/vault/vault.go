// Package vault seals named secrets in one file, with age.
//
// The secrets are encrypted to a master key, which is stored twice: under a
// passphrase, and under a random recovery key. A phone has no passphrase; its
// key store keeps the recovery key.
package vault

import (
	"bytes"
	"crypto/cipher"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"path/filepath"
	"runtime/debug"
	"slices"
	"strings"
	"sync"
	"unicode/utf8"

	"filippo.io/age"
	"github.com/go-json-experiment/json"
	"github.com/natefinch/atomic"
	"golang.org/x/text/unicode/norm"

	"github.com/pulse-qr/pulse-qr/internal/storage/humancode"
)

const (
	// Version is the file format that this release writes. It reads every earlier one.
	Version = 2
	// MinPassphrase is the fewest characters in a passphrase.
	MinPassphrase = 8

	// scrypt's cost, as a power of two. 17 takes 128 MB; 150 random bits need no stretching.
	passphraseCost = 17
	recoveryCost   = 2
)

// ErrWrongSecret means that neither lock opened.
var ErrWrongSecret = errors.New("that is neither the passphrase nor the recovery key; check it and try again")

// Vault is an open vault. It is safe for concurrent use.
type Vault struct {
	path    string
	master  *age.X25519Identity
	sealing cipher.AEAD

	mu      sync.Mutex
	file    file
	secrets map[string][]byte
}

// Create writes a new vault. With an empty passphrase only the recovery key opens it.
func Create(path, passphrase string, secrets map[string][]byte) (v *Vault, recoveryKey string, err error) {
	master, err := age.GenerateX25519Identity()
	if err != nil {
		return nil, "", err
	}
	sealing, err := sealingCipher(master)
	if err != nil {
		return nil, "", err
	}
	v = &Vault{path: path, master: master, sealing: sealing}
	var sealed file
	recoveryKey, err = v.addRecoveryLock(&sealed)
	if err == nil && passphrase != "" {
		sealed.Passphrase, err = v.lockWithPassphrase(passphrase)
	}
	sealed.PassphraseSum = sum(sealed.Passphrase)
	if err == nil {
		err = v.save(sealed, secrets)
	}
	if err != nil {
		return nil, "", err
	}
	return v, recoveryKey, nil
}

// Open unseals a vault with its passphrase or its recovery key.
func Open(path, secret string) (*Vault, error) {
	text, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	return parse(path, text, secret)
}

func parse(path string, text []byte, secret string) (*Vault, error) {
	sealed, err := parseFile(path, text)
	if err != nil {
		return nil, err
	}
	v := &Vault{path: path, file: sealed}
	master, err := v.file.unlock(secret)
	if err != nil {
		return nil, errors.Join(err, sealed.checkLocks())
	}
	v.master, err = age.ParseX25519Identity(string(master))
	if err == nil {
		v.sealing, err = sealingCipher(v.master)
	}
	if err != nil {
		return nil, damaged(path, err)
	}
	text, err = decrypt(v.file.Secrets, v.master)
	if err == nil {
		err = json.Unmarshal(text, &v.secrets)
	}
	if err != nil {
		return nil, damaged(path, err)
	}
	return v, nil
}

// Check returns nil if secret is this vault's passphrase or recovery key.
func (v *Vault) Check(secret string) error {
	v.mu.Lock()
	locks := v.file
	v.mu.Unlock()
	_, err := locks.unlock(secret)
	return err
}

// Get returns a secret, which the caller must not change.
func (v *Vault) Get(name string) ([]byte, bool) {
	v.mu.Lock()
	defer v.mu.Unlock()
	value, found := v.secrets[name]
	return value, found
}

// Names lists the secrets under a prefix, sorted and without it.
func (v *Vault) Names(prefix string) (names []string) {
	v.mu.Lock()
	defer v.mu.Unlock()
	for _, name := range slices.Sorted(maps.Keys(v.secrets)) {
		if rest, found := strings.CutPrefix(name, prefix); found {
			names = append(names, rest)
		}
	}
	return names
}

// Set stores a secret durably. A nil value removes it.
func (v *Vault) Set(name string, value []byte) error {
	v.mu.Lock()
	defer v.mu.Unlock()
	secrets := maps.Clone(v.secrets)
	secrets[name] = bytes.Clone(value)
	if value == nil {
		delete(secrets, name)
	}
	return v.save(v.file, secrets)
}

// SetPassphrase replaces the passphrase. The recovery key stays.
func (v *Vault) SetPassphrase(passphrase string) error {
	lock, err := v.lockWithPassphrase(passphrase)
	if err != nil {
		return err
	}
	v.mu.Lock()
	defer v.mu.Unlock()
	sealed := v.file
	sealed.Passphrase, sealed.PassphraseSum = lock, sum(lock)
	return v.save(sealed, v.secrets)
}

// CheckPassphrase says why a new passphrase will not do.
func CheckPassphrase(passphrase string) error {
	if utf8.RuneCountInString(tidy(passphrase)) < MinPassphrase {
		return fmt.Errorf("a passphrase needs at least %d characters; a few unrelated words work well", MinPassphrase)
	}
	return nil
}

// tidy makes the same words give the same bytes from any keyboard or file.
func tidy(passphrase string) string { return norm.NFKC.String(strings.TrimSpace(passphrase)) }

func (v *Vault) save(sealed file, secrets map[string][]byte) error {
	text, err := json.Marshal(secrets)
	if err == nil {
		sealed.Secrets, err = encrypt(text, v.master.Recipient())
	}
	if err == nil {
		sealed.Version, sealed.SecretsSum = Version, sum(sealed.Secrets)
		text, err = json.Marshal(sealed)
	}
	if err == nil {
		err = writeDurably(v.path, text)
	}
	if err != nil {
		return fmt.Errorf("cannot write the key file %s: %w", v.path, err)
	}
	v.file, v.secrets = sealed, secrets
	return nil
}

func (v *Vault) addRecoveryLock(to *file) (recoveryKey string, err error) {
	var random [32]byte
	_, _ = rand.Read(random[:]) // it never fails
	code := humancode.Code(random)
	to.Recovery, err = v.lock(code, recoveryCost)
	to.RecoverySum = sum(to.Recovery)
	return humancode.AsRecoveryKey(code), err
}

func (v *Vault) lockWithPassphrase(passphrase string) ([]byte, error) {
	if err := CheckPassphrase(passphrase); err != nil {
		return nil, err
	}
	defer debug.FreeOSMemory()
	return v.lock(tidy(passphrase), passphraseCost)
}

func (v *Vault) lock(secret string, cost int) ([]byte, error) {
	recipient, err := age.NewScryptRecipient(secret)
	if err != nil {
		return nil, err
	}
	recipient.SetWorkFactor(cost)
	return encrypt([]byte(v.master.String()), recipient)
}

func (f file) unlock(secret string) ([]byte, error) {
	if recoveryKey, ok := humancode.Tidy(secret); ok {
		if master, err := openLock(f.Recovery, recoveryKey); err == nil {
			return master, nil
		}
	}
	defer debug.FreeOSMemory()
	return openLock(f.Passphrase, tidy(secret))
}

func openLock(lock []byte, secret string) ([]byte, error) {
	identity, err := age.NewScryptIdentity(secret)
	if err != nil {
		return nil, ErrWrongSecret
	}
	identity.SetMaxWorkFactor(passphraseCost)
	master, err := decrypt(lock, identity)
	if err != nil {
		return nil, ErrWrongSecret
	}
	return master, nil
}

func encrypt(plain []byte, to age.Recipient) ([]byte, error) {
	sealed, err := age.EncryptReader(bytes.NewReader(plain), to)
	if err != nil {
		return nil, err
	}
	return io.ReadAll(sealed)
}

func decrypt(sealed []byte, with age.Identity) ([]byte, error) {
	plain, err := age.Decrypt(bytes.NewReader(sealed), with)
	if err != nil {
		return nil, err
	}
	return io.ReadAll(plain)
}

func writeDurably(path string, text []byte) error {
	if err := atomic.WriteFile(path, bytes.NewReader(text)); err != nil {
		return err
	}
	// The rename is durable only once the folder is synced. Windows cannot sync a
	// folder, and there the library's rename already writes through.
	if folder, err := os.Open(filepath.Dir(path)); err == nil {
		_ = folder.Sync()
		return folder.Close()
	}
	return nil
}
