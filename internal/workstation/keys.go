package workstation

import (
	"bytes"
	"crypto/ed25519"
	"errors"
	"fmt"
	"os"
	"regexp"
	"strings"

	"golang.org/x/crypto/ssh"

	"github.com/pulse-qr/pulse-qr/gate"
	"github.com/pulse-qr/pulse-qr/internal/act/outcome"
	"github.com/pulse-qr/pulse-qr/internal/act/payload"
	"github.com/pulse-qr/pulse-qr/internal/link/message"
	"github.com/pulse-qr/pulse-qr/internal/storage/sqlstore"
	"github.com/pulse-qr/pulse-qr/internal/storage/statedir"
	"github.com/pulse-qr/pulse-qr/internal/storage/vault"
	"github.com/pulse-qr/pulse-qr/internal/workstation/audit"
	"github.com/pulse-qr/pulse-qr/pulse"
)

// Names within the vault.
const (
	executorSeed = "executor"
	signingSeed  = "signing"
	ownerPin     = "owner"
	secretPrefix = "secret/"
)

// MaxSecretBytes bounds one secret.
const MaxSecretBytes = 32 << 10

// Errors for a step that comes too early.
var (
	ErrNotSetUp = errors.New("the workstation is not set up; open its window, or run: pulse-qr-agent init")
	ErrLocked   = errors.New("the workstation is locked; unlock it in its window, or run: pulse-qr-agent unlock")
	ErrUnpaired = errors.New("no phone is paired; pair one in the window, or run: pulse-qr-agent pair")
)

// keys are what unlocking gives.
type keys struct {
	vault    *vault.Vault
	executor pulse.Key
	signer   ssh.Signer
	owner    pulse.PublicKey // zero while unpaired
}

func (k *keys) secret(name string) ([]byte, bool) { return k.vault.Get(secretPrefix + name) }

// SetUp creates the keys and leaves the workstation unlocked. The owner will see
// name on their phone. The recovery key is shown once, and stored nowhere.
func (w *Workstation) SetUp(name, passphrase string) (recoveryKey string, err error) {
	first := settings{Name: strings.TrimSpace(name)}
	if first.Name == "" || len(first.Name) > message.MaxNameBytes || payload.Escape(first.Name) != first.Name {
		return "", fmt.Errorf("the workstation needs a name of visible characters, at most %d bytes long", message.MaxNameBytes)
	}
	if err := vault.CheckPassphrase(passphrase); err != nil && !w.config.Throwaway {
		return "", err
	}
	if w.config.LocalDelegate != nil {
		key, err := w.config.LocalDelegate()
		if err != nil {
			return "", err
		}
		first.Delegates = []delegate{{Name: "local", Key: key}}
	}
	err = w.loop.Do(func() error {
		seeds := map[string][]byte{}
		for _, name := range []string{executorSeed, signingSeed} {
			seed, err := pulse.NewNonce(w.config.Random)
			if err != nil {
				return err
			}
			seeds[name] = seed[:]
		}
		var opened *vault.Vault
		opened, recoveryKey, err = w.folder.SetUp(passphrase, seeds, func(db *sqlstore.DB) error {
			return errors.Join(db.Save(settingsKey, first), os.MkdirAll(w.folder.File(RoutesFolder), 0o700))
		})
		if err != nil {
			return err
		}
		w.settings = first
		return w.unlock(opened)
	})
	return recoveryKey, err
}

// Unlock takes the passphrase or the recovery key. It is slow on purpose, and
// the workstation keeps answering meanwhile.
func (w *Workstation) Unlock(secret string) error {
	if w.Views.Get().Phase == NotSetUp {
		return ErrNotSetUp
	}
	w.unsealing.Lock()
	defer w.unsealing.Unlock()
	opened, err := vault.Open(w.folder.File(statedir.Keys), secret)
	if err != nil {
		return err
	}
	return w.loop.Do(func() error {
		if w.keys != nil || w.closed {
			return nil
		}
		return w.unlock(opened)
	})
}

func (w *Workstation) unlock(opened *vault.Vault) (err error) {
	executor, _ := opened.Get(executorSeed)
	signing, _ := opened.Get(signingSeed)
	if len(executor) != ed25519.SeedSize || len(signing) != ed25519.SeedSize {
		return errors.New("these are not a workstation's keys; check which state folder was given")
	}
	w.keys, w.stopped = &keys{vault: opened, executor: pulse.KeyFromSeed([32]byte(executor))}, false
	defer func() {
		if err != nil {
			w.keys, w.gate = nil, nil
		}
	}()
	pin, _ := opened.Get(ownerPin)
	copy(w.keys.owner[:], pin)
	if w.keys.signer, err = ssh.NewSignerFromKey(ed25519.NewKeyFromSeed(signing)); err != nil {
		return err
	}
	if w.gateStore = w.folder.DB; w.config.WrapStore != nil {
		w.gateStore = w.config.WrapStore(w.gateStore)
	}
	w.routes = w.loadRoutes(w.keys)
	if err := w.finishInterrupted(); err != nil {
		return err
	}
	if w.settings.Restored {
		if err := w.forgetOwner("a backup was restored"); err != nil {
			return err
		}
		return w.change(func(s *settings) { s.Restored, s.Forgetful = false, true })
	}
	if w.keys.owner == (pulse.PublicKey{}) {
		return nil
	}
	return w.openGate(gate.Open, w.keys.owner)
}

// openGate takes gate.Open or gate.Reset.
func (w *Workstation) openGate(open func(gate.Config) (*gate.Gate, error), owner pulse.PublicKey) error {
	opened, err := open(gate.Config{
		Key: w.keys.executor, Issuer: owner, Store: w.gateStore,
		// With an owner pinned, the gate has had state, whatever became of the marker.
		Marker: gate.FileMarker(w.folder.File(gateMarker)), Initialize: w.keys.owner == pulse.PublicKey{},
		AcceptTestSensors: w.config.AcceptTestSensors, Clock: w.config.Clock, Random: w.config.Random,
	})
	if err != nil {
		return err
	}
	w.gate, w.session, w.fault, w.retryAt = opened, pulse.Nonce{}, nil, 0
	clear(w.leases)
	for _, d := range w.settings.Delegates {
		w.refreshLease(d.Ticket)
	}
	return nil
}

// Lock stops the gate and drops the keys.
func (w *Workstation) Lock() error {
	return w.whenUnlocked(func() error {
		err := w.stop("the operator locked the workstation")
		if len(w.queue.active) > 0 {
			return errors.New("stopped, but an act is still running and its receipt needs the keys; lock again when it ends")
		}
		w.keys, w.gate = nil, nil
		return err
	})
}

// CheckPassphrase returns nil for the passphrase or the recovery key of an unlocked workstation.
func (w *Workstation) CheckPassphrase(secret string) error {
	held, err := w.heldKeys()
	if err != nil {
		return err
	}
	return held.vault.Check(secret)
}

// ChangePassphrase takes the old passphrase or, if that is forgotten, the recovery key.
// A locked workstation stays locked.
func (w *Workstation) ChangePassphrase(old, next string) error {
	w.unsealing.Lock()
	defer w.unsealing.Unlock()
	var opened *vault.Vault
	held, err := w.heldKeys()
	if errors.Is(err, ErrLocked) {
		opened, err = vault.Open(w.folder.File(statedir.Keys), old)
	} else if err == nil {
		opened, err = held.vault, held.vault.Check(old)
	}
	if err != nil {
		return err
	}
	return opened.SetPassphrase(next)
}

// SetSecret seals a value for the routes that name it. A nil value removes it.
func (w *Workstation) SetSecret(name string, value []byte) error {
	return w.whenUnlocked(func() error {
		if err := w.checkSecret(name, value); err != nil {
			return err
		}
		if err := w.keys.vault.Set(secretPrefix+name, value); err != nil {
			return err
		}
		w.routes = w.loadRoutes(w.keys)
		if value == nil {
			return w.note(outcome.Configured, audit.Entry{Reason: "secret " + name + " removed"})
		}
		return w.note(outcome.Configured, audit.Entry{Reason: "secret " + name + " set"})
	})
}

var secretName = regexp.MustCompile(`^[A-Za-z_][A-Za-z0-9_]{0,127}$`)

func (w *Workstation) checkSecret(name string, value []byte) error {
	switch _, set := w.keys.secret(name); {
	case !secretName.MatchString(name):
		return fmt.Errorf("%s will not do as a secret's name: use letters, digits and underscores, as in API_TOKEN", payload.Quote(name))
	case value == nil && !set:
		return fmt.Errorf("no secret is named %s", name)
	case value != nil && (len(value) == 0 || len(value) > MaxSecretBytes || bytes.IndexByte(value, 0) >= 0):
		return fmt.Errorf("a secret is 1 to %d bytes, none of them NUL, since it reaches its route as an environment variable", MaxSecretBytes)
	}
	return nil
}

func (w *Workstation) heldKeys() (held *keys, err error) {
	err = w.loop.Read(func() error {
		held = w.keys
		return w.checkUnlocked()
	})
	return held, err
}

func (w *Workstation) checkUnlocked() error {
	switch {
	case w.closed:
		return errors.New("the workstation app is closing")
	case w.folder.DB == nil:
		return ErrNotSetUp
	case w.keys == nil:
		return ErrLocked
	}
	return nil
}

func (w *Workstation) checkPaired() error {
	if err := w.checkUnlocked(); err != nil || w.gate != nil {
		return err
	}
	return ErrUnpaired
}

func (w *Workstation) whenUnlocked(event func() error) error { return w.when(w.checkUnlocked, event) }
func (w *Workstation) whenPaired(event func() error) error   { return w.when(w.checkPaired, event) }

func (w *Workstation) when(check, event func() error) error {
	return w.loop.Do(func() error {
		if err := check(); err != nil {
			return err
		}
		return event()
	})
}
