// Package transaction runs optimistic transactions on a compare-and-swap store of
// JSON documents. The gate and the owner both keep their state this way.
package transaction

import (
	"errors"
	"fmt"
	"strconv"
	"sync"

	"github.com/go-json-experiment/json"
)

// Store is what gate.Store and owner.Store both describe.
type Store interface {
	Get(key string) ([]byte, error)
	CompareAndSwap(key string, old []byte, writes map[string][]byte) (bool, error)
}

const (
	revisionKey = "revision"
	// After sharedAttempts lost swaps a writer has the store to itself, so that a
	// busy gate cannot starve a revoke. Only another process can beat it then.
	sharedAttempts = 2
	maxAttempts    = 20
)

// Runner is one process's way into a store. It is safe for concurrent use.
type Runner struct {
	store Store
	turn  sync.RWMutex
}

// New returns the runner for a store.
func New(store Store) *Runner { return &Runner{store: store} }

// Tx is one attempt at a change. Its writes are not visible to its own reads.
type Tx struct {
	// Revision counts the commits before this attempt. What it reads is at least that new.
	Revision uint64

	store  Store
	writes map[string]any
}

// Get reads a document into value, and reports whether there is one.
func Get(store Store, key string, value any) (bool, error) {
	text, err := store.Get(key)
	if err != nil {
		return false, fmt.Errorf("cannot read the stored state: %w", err)
	}
	if text == nil {
		return false, nil
	}
	if err := json.Unmarshal(text, value, json.RejectUnknownMembers(true)); err != nil {
		return false, fmt.Errorf("the stored state %s is damaged: %w", key, err)
	}
	return true, nil
}

// Revision counts the commits to a store.
func Revision(store Store) (revision uint64, err error) {
	_, err = Get(store, revisionKey, &revision)
	return revision, err
}

// Get reads a document into value, and reports whether there is one.
func (tx *Tx) Get(key string, value any) (bool, error) { return Get(tx.store, key, value) }

// Put writes value as it stands when the step returns.
func (tx *Tx) Put(key string, value any) { tx.writes[key] = value }

// Update runs step and commits what it put, unless it fails. If another Update
// commits first, step runs again, so it must have no effect of its own.
func (r *Runner) Update(step func(*Tx) error) error {
	for attempt := range maxAttempts {
		turn := r.turn.RLocker()
		if attempt >= sharedAttempts {
			turn = &r.turn
		}
		if done, err := r.attempt(turn, step); done || err != nil {
			return err
		}
	}
	return errors.New("cannot write the state: something else keeps changing it")
}

func (r *Runner) attempt(turn sync.Locker, step func(*Tx) error) (done bool, err error) {
	turn.Lock()
	defer turn.Unlock()
	stored, err := r.store.Get(revisionKey)
	if err != nil {
		return false, fmt.Errorf("cannot read the stored state: %w", err)
	}
	tx := Tx{store: r.store, writes: map[string]any{}}
	if stored != nil {
		tx.Revision, err = strconv.ParseUint(string(stored), 10, 64)
		if err != nil {
			return false, fmt.Errorf("the stored revision is damaged: %w", err)
		}
	}
	if err := step(&tx); err != nil || len(tx.writes) == 0 {
		return true, err
	}
	writes := map[string][]byte{revisionKey: strconv.AppendUint(nil, tx.Revision+1, 10)}
	for key, value := range tx.writes {
		writes[key], err = json.Marshal(value)
		if err != nil {
			return false, err
		}
	}
	done, err = r.store.CompareAndSwap(revisionKey, stored, writes)
	if err != nil {
		return false, fmt.Errorf("cannot write the state: %w", err)
	}
	return done, nil
}
