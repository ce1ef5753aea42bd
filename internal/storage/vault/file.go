package vault

import (
	"bytes"
	"crypto/sha256"
	"errors"
	"fmt"
	"os"

	"github.com/go-json-experiment/json"
)

// Errors for one damaged lock. The other lock still opens the vault.
var (
	ErrRecoveryDamaged = errors.New("the key file's recovery block is damaged, so the recovery key is useless; " +
		"get a new one with: pulse-qr-agent repair")
	ErrPassphraseDamaged = errors.New("the key file's passphrase block is damaged; " +
		"set the passphrase anew, giving the recovery key as the old one")
)

// file is the key file. Format 1 had no sums. Each lock's sum is taken when that lock is made,
// since a lock cannot be tried without its secret, and a later sum would vouch for damage.
type file struct {
	Version       int    `json:"version"`
	Passphrase    []byte `json:"passphrase,omitempty"`
	Recovery      []byte `json:"recovery"`
	Secrets       []byte `json:"secrets"`
	PassphraseSum string `json:"passphraseSum,omitempty"`
	RecoverySum   string `json:"recoverySum,omitempty"`
	SecretsSum    string `json:"secretsSum,omitempty"`
}

func sum(block []byte) string { return fmt.Sprintf("%x", sha256.Sum256(block)) }

func damaged(path string, err error) error {
	return fmt.Errorf("the key file %s is damaged; restore a backup: %w", path, err)
}

func parseFile(path string, text []byte) (f file, err error) {
	if err := json.Unmarshal(text, &f); err != nil {
		return f, damaged(path, err)
	}
	switch {
	case f.Version > Version:
		return f, fmt.Errorf("the key file %s has format %d, and this Pulse QR knows %d; upgrade",
			path, f.Version, Version)
	case f.Version < 1:
		return f, damaged(path, errors.New("it names no format"))
	case f.Version == 1:
		f.PassphraseSum, f.RecoverySum, f.SecretsSum = sum(f.Passphrase), sum(f.Recovery), sum(f.Secrets)
	}
	return f, nil
}

func (f file) checkLocks() error {
	wellFormed := bytes.HasPrefix(f.Recovery, []byte("age-encryption.org/v1\n-> scrypt "))
	switch {
	case f.RecoverySum != sum(f.Recovery) || !wellFormed:
		return ErrRecoveryDamaged
	case f.PassphraseSum != sum(f.Passphrase):
		return ErrPassphraseDamaged
	}
	return nil
}

// CheckFile finds damage to a key file without opening it.
func CheckFile(path string) error {
	text, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	f, err := parseFile(path, text)
	if err != nil {
		return err
	}
	if f.SecretsSum != sum(f.Secrets) {
		return damaged(path, errors.New("its secrets do not match their sum"))
	}
	return f.checkLocks()
}

// Upgrade writes a key file of an earlier format anew, with its sums.
func (v *Vault) Upgrade() error {
	v.mu.Lock()
	defer v.mu.Unlock()
	if v.file.Version == Version {
		return nil
	}
	return v.save(v.file, v.secrets)
}

// ReplaceRecoveryKey returns a new recovery key. The old one then opens only older backups.
func (v *Vault) ReplaceRecoveryKey() (recoveryKey string, err error) {
	v.mu.Lock()
	defer v.mu.Unlock()
	sealed := v.file
	recoveryKey, err = v.addRecoveryLock(&sealed)
	if err != nil {
		return "", err
	}
	return recoveryKey, v.save(sealed, v.secrets)
}
