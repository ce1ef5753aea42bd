package phone

import (
	"context"

	"github.com/pulse-qr/pulse-qr/owner"
)

// Store is everything that a phone keeps between runs. Package diskstore has one in a folder.
// The phone calls these methods one at a time, but those of Keys from any goroutine.
type Store interface {
	Keys
	// State is nil until Create has succeeded, and again after SetAside or Close.
	State() State
	// Create makes an empty state, lets fill write to it, and stores the seed last, so that
	// an interrupted set-up counts as none. The passphrase, unless it is empty, opens the seed.
	// So does the returned secret, which is meant for a KeyStore.
	Create(passphrase string, seed []byte, fill func(State) error) (secret string, err error)
	// SetAside leaves the store as if never set up. It moves state and keys away, and deletes nothing.
	SetAside() error
	Close() error
}

// Keys guards the seed of the owner's key.
type Keys interface {
	// CheckPassphrase says why a new passphrase will not do.
	CheckPassphrase(passphrase string) error
	// Seed takes the passphrase, or the secret that Create returned. It may be slow.
	Seed(secret string) ([]byte, error)
	ChangePassphrase(old, next string) error

	// SaveSealedSecret keeps Create's secret as a KeyStore has sealed it.
	SaveSealedSecret(sealed []byte) error
	SealedSecret() ([]byte, error)
	// HasSealedSecret is false only if there certainly is none.
	HasSealedSecret() bool
}

// State holds tickets, workstations and history. Every write is durable before it returns.
type State interface {
	owner.Store
	DecisionLog
	// Load reads the JSON document under a key. It leaves value alone if there is none.
	Load(key string, value any) error
	// Save writes value as the JSON document under a key.
	Save(key string, value any) error
}

// DecisionLog is the owner's history. Entries are numbered from 1 as they are added, with no gaps.
type DecisionLog interface {
	// SaveDecision adds the decision on a challenge. If there is one, it replaces only its detail.
	SaveDecision(challenge, payloadHash [32]byte, detail []byte) error
	// Decision returns the detail of the decision on a challenge, or nil.
	Decision(challenge [32]byte) ([]byte, error)
	// LastDecisionOn returns the latest decision on a payload under any challenge but except, or nil.
	LastDecisionOn(payloadHash, except [32]byte) ([]byte, error)
	// Decisions returns the details numbered first to last, oldest first.
	Decisions(first, last int64) ([][]byte, error)
	DecisionCount() (int64, error)
}

// KeyStore wraps a secret so that only this device, unlocked, can read it. Both calls may prompt.
type KeyStore interface {
	Seal(ctx context.Context, secret []byte) ([]byte, error)
	Unseal(ctx context.Context, sealed []byte) ([]byte, error)
}
