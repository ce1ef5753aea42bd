package phone

import (
	"cmp"
	"context"
	"errors"

	"github.com/pulse-qr/pulse-qr/owner"
	"github.com/pulse-qr/pulse-qr/pulse"
)

// ErrLocked is returned for anything that needs the owner's key.
var ErrLocked = errors.New("the app is locked; unlock it first")

// SetUp creates the owner's key and leaves the phone unlocked. With a KeyStore
// the passphrase is not used. There is no recovery: a lost key is a lost phone.
func (p *Phone) SetUp(ctx context.Context, passphrase string) error {
	return p.setUp(ctx, p.config.KeyStore, passphrase)
}

func (p *Phone) setUp(ctx context.Context, keyStore KeyStore, passphrase string) error {
	if keyStore != nil {
		passphrase = ""
	} else if err := p.store.CheckPassphrase(passphrase); err != nil && !p.config.Throwaway {
		return err
	}
	key, err := pulse.NewKey(p.config.Random)
	if err != nil {
		return err
	}
	seed := key.Seed()
	var secret string
	err = p.loop.Do(func() (err error) {
		secret, err = p.store.Create(passphrase, seed[:], func(state State) error {
			_, err := owner.Open(owner.Config{Key: key, Store: state, Initialize: true})
			return err
		})
		if err == nil {
			p.phase = Locked
		}
		return err
	})
	if err != nil {
		return err
	}
	if keyStore != nil {
		err := p.prompt(func() error {
			sealed, err := keyStore.Seal(ctx, []byte(secret))
			if err != nil {
				return err
			}
			return p.store.SaveSealedSecret(sealed)
		})
		if err != nil {
			return errors.Join(err, p.StartAgain())
		}
	}
	return p.loop.Do(func() error {
		if p.config.Authenticator != nil { // a passkey has just verified its user
			p.presence.freshUntil = p.config.Uptime() + freshUnlock
		}
		return p.unlock(key)
	})
}

// Unlock takes the passphrase, or asks the KeyStore if there is one. It may block for a while.
// A phone that is already unlocked keeps its task.
func (p *Phone) Unlock(ctx context.Context, passphrase string) error {
	if keyStore := p.config.KeyStore; keyStore != nil {
		sealed, err := p.store.SealedSecret()
		if err != nil {
			return err
		}
		err = p.prompt(func() error {
			secret, err := keyStore.Unseal(ctx, sealed)
			passphrase = string(secret)
			return err
		})
		if err != nil {
			return err
		}
	}
	unlockedAt := p.config.Uptime()
	seed, err := p.store.Seed(passphrase)
	if err != nil {
		return err
	}
	if len(seed) != len(pulse.Nonce{}) {
		return errors.New("these are not a phone's keys; check which state folder was given")
	}
	return p.loop.Do(func() error {
		// Set-up does not count as an unlock, since iOS seals without a prompt.
		p.presence.touchedAt, p.presence.freshUntil = unlockedAt, unlockedAt+freshUnlock
		return p.unlock(pulse.KeyFromSeed([32]byte(seed)))
	})
}

// ChangePassphrase is for a phone without a KeyStore.
func (p *Phone) ChangePassphrase(old, next string) error { return p.store.ChangePassphrase(old, next) }

func (p *Phone) unlock(key pulse.Key) (err error) {
	if p.phase != Locked || p.closed {
		return nil
	}
	p.key, p.state = key, p.store.State()
	var store owner.Store = p.state
	if p.config.WrapStore != nil {
		store = p.config.WrapStore(store)
	}
	p.owner, err = owner.Open(owner.Config{Key: key, Store: store, Sensor: p.sensor, Random: p.config.Random})
	if err == nil {
		p.presence.lockMinutes = DefaultLockMinutes
		err = cmp.Or(p.loadKind(), p.load(), p.state.Load(lockMinutesKey, &p.presence.lockMinutes))
	}
	if err != nil {
		p.lock()
		return err
	}
	p.phase, p.presence.touchedAt = Ready, p.config.Uptime()
	if !p.background {
		p.Strap.Resume()
	}
	return nil
}

// Lock drops the key and the task.
func (p *Phone) Lock() { p.event(p.lock) }

func (p *Phone) lock() {
	p.forgetSightings()
	p.phase, p.session = Locked, session{}
	if !p.closed && p.store.State() == nil {
		p.phase = NotSetUp
	}
}

// StartAgain is for a key that can no longer be opened. The old state is moved
// aside, not deleted, and each workstation must be unpaired and paired anew.
func (p *Phone) StartAgain() error {
	return p.loop.Do(func() error {
		err := p.store.SetAside()
		p.lock()
		return err
	})
}

// whenUnlocked runs one of the owner's own steps, which counts as a touch.
func (p *Phone) whenUnlocked(event func() error) error {
	return p.loop.Do(func() error {
		p.followOwner()
		if p.phase != Ready {
			return ErrLocked
		}
		p.presence.touchedAt = p.config.Uptime()
		return event()
	})
}
