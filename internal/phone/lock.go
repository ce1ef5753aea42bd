package phone

import (
	"bytes"
	"context"
	"errors"
	"os"
	"time"

	"github.com/natefinch/atomic"

	"github.com/pulse-qr/pulse-qr/internal/storage/sqlstore"
	"github.com/pulse-qr/pulse-qr/internal/storage/statedir"
	"github.com/pulse-qr/pulse-qr/internal/storage/vault"
	"github.com/pulse-qr/pulse-qr/owner"
	"github.com/pulse-qr/pulse-qr/pulse"
)

const (
	ownerSeed     = "owner-seed"
	sealedKeyFile = "key-store.sealed"
	// lockAfter is how long the app may stay in the background unlocked.
	lockAfter = time.Minute
)

// KeyStore wraps a secret so that only this device, unlocked, can read it. Both calls may prompt.
type KeyStore interface {
	Seal(ctx context.Context, secret []byte) ([]byte, error)
	Unseal(ctx context.Context, sealed []byte) ([]byte, error)
}

// ErrLocked is returned for anything that needs the owner's key.
var ErrLocked = errors.New("the app is locked; unlock it first")

// SetUp creates the owner's key and leaves the phone unlocked. With a KeyStore
// the passphrase is not used. There is no recovery: a lost key is a lost phone.
func (p *Phone) SetUp(ctx context.Context, passphrase string) error {
	if p.config.KeyStore != nil {
		passphrase = ""
	} else if err := vault.CheckPassphrase(passphrase); err != nil && !p.config.Throwaway {
		return err
	}
	key, err := pulse.NewKey(p.config.Random)
	if err != nil {
		return err
	}
	seed := key.Seed()
	var secret string
	err = p.loop.Do(func() (err error) {
		_, secret, err = p.folder.SetUp(passphrase, map[string][]byte{ownerSeed: seed[:]}, func(db *sqlstore.DB) error {
			_, err := owner.Open(owner.Config{Key: key, Store: db, Initialize: true})
			return err
		})
		return err
	})
	if err != nil {
		return err
	}
	if p.config.KeyStore != nil {
		sealed, err := p.config.KeyStore.Seal(ctx, []byte(secret))
		if err == nil {
			err = atomic.WriteFile(p.folder.File(sealedKeyFile), bytes.NewReader(sealed))
		}
		if err != nil {
			return errors.Join(err, p.StartAgain())
		}
	}
	return p.loop.Do(func() error { return p.unlock(key) })
}

// Unlock takes the passphrase, or asks the KeyStore if there is one. It may block for a while.
func (p *Phone) Unlock(ctx context.Context, passphrase string) error {
	if store := p.config.KeyStore; store != nil {
		sealed, err := os.ReadFile(p.folder.File(sealedKeyFile))
		if err != nil {
			return err
		}
		secret, err := store.Unseal(ctx, sealed)
		if err != nil {
			return err
		}
		passphrase = string(secret)
	}
	opened, err := p.openVault(passphrase)
	if err != nil {
		return err
	}
	seed, _ := opened.Get(ownerSeed)
	if len(seed) != len(pulse.Nonce{}) {
		return errors.New("these are not a phone's keys; check which state folder was given")
	}
	return p.loop.Do(func() error { return p.unlock(pulse.KeyFromSeed([32]byte(seed))) })
}

// ChangePassphrase is for a phone without a KeyStore.
func (p *Phone) ChangePassphrase(old, next string) error {
	opened, err := p.openVault(old)
	if err != nil {
		return err
	}
	return opened.SetPassphrase(next)
}

func (p *Phone) openVault(secret string) (*vault.Vault, error) {
	opened, err := vault.Open(p.folder.File(statedir.Keys), secret)
	if errors.Is(err, vault.ErrWrongSecret) {
		err = errors.New("that is not the passphrase; check it and try again")
	}
	return opened, err
}

func (p *Phone) unlock(key pulse.Key) (err error) {
	if p.owner != nil || p.folder.DB == nil {
		return nil
	}
	p.owner, err = owner.Open(owner.Config{Key: key, Store: p.folder.DB, Sensor: p.sensor, Random: p.config.Random})
	if err == nil {
		err = p.load()
	}
	if err != nil {
		p.lock()
		return err
	}
	p.key, p.leftAt = key.Public(), p.config.Uptime()
	if !p.background {
		p.Strap.Resume()
	}
	return nil
}

// Lock drops the key and the task.
func (p *Phone) Lock() { p.event(p.lock) }

func (p *Phone) lock() {
	p.forgetThePresent()
	p.owner, p.stations, p.task, p.screen = nil, nil, nil, screen{}
}

// StartAgain is for a key that can no longer be opened. The old state is moved
// aside, not deleted, and each workstation must be unpaired and paired anew.
func (p *Phone) StartAgain() error {
	return p.loop.Do(func() error {
		p.lock()
		return p.folder.SetAside(sealedKeyFile)
	})
}

// Background pauses pulses, closes camera and sensor, and forgets every workstation's time.
func (p *Phone) Background() {
	p.event(func() {
		if !p.background {
			p.background, p.leftAt = true, p.config.Uptime()
			p.forgetThePresent()
		}
	})
}

// Foreground undoes Background. After a long absence the phone is locked.
func (p *Phone) Foreground() {
	p.event(func() {
		if p.background && p.config.Uptime()-p.leftAt >= lockAfter {
			p.lock()
		}
		if p.background = false; p.owner != nil {
			p.Strap.Resume()
		}
	})
}

func (p *Phone) forgetThePresent() {
	p.Strap.Pause()
	p.heard, p.subject = nil, nil
	for _, s := range p.stations {
		s.hear, s.anchor = nil, owner.Anchor{}
	}
}

func (p *Phone) whenUnlocked(event func() error) error {
	return p.loop.Do(func() error {
		if p.owner == nil {
			return ErrLocked
		}
		return event()
	})
}
