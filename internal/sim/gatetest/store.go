package gatetest

import (
	"errors"
	"path/filepath"
	"sync"
	"testing"

	"github.com/pulse-qr/pulse-qr/gate"
	"github.com/pulse-qr/pulse-qr/internal/sim/memstore"
	"github.com/pulse-qr/pulse-qr/internal/storage/sqlstore"
)

// ErrDisk is what a Store's faults return.
var ErrDisk = errors.New("injected disk error")

// Fault is what goes wrong at one storage step. Lose and Unsynced affect only writes.
type Fault struct {
	// Fail returns an error and does nothing.
	Fail bool
	// Lose reports a lost swap and does nothing.
	Lose bool
	// Unsynced makes the write, and then returns an error.
	Unsynced bool
	// Before runs ahead of the step, and Late once it is done but not yet acknowledged.
	Before, Late func()
}

// Store passes reads and writes on, but for the faults set in it. What a fault's
// own Before and Late do to the store is neither counted nor faulted.
type Store struct {
	backing gate.Store
	path    string // of the database, if there is one

	mu              sync.Mutex
	steps, writes   int
	atStep, atWrite map[int]Fault
	inFault, full   bool
}

// NewStore returns a store in a new SQLite file.
func NewStore(t testing.TB) *Store {
	s := &Store{path: filepath.Join(t.TempDir(), "state.db")}
	s.backing = Must(sqlstore.Create(s.path))
	t.Cleanup(func() { s.backing.(*sqlstore.DB).Close() })
	return s
}

// NewMemoryStore returns a store without a file, for checks that take millions of steps.
func NewMemoryStore() *Store { return Wrap(memstore.NewDatabase()) }

// Wrap lets faults be set in an app's own store.
func Wrap(backing gate.Store) *Store { return &Store{backing: backing} }

// Path is the database's file.
func (s *Store) Path() string { return s.path }

// Reopen closes the database and opens it again.
func (s *Store) Reopen() {
	if db, ok := s.backing.(*sqlstore.DB); ok {
		Check(db.Close())
		s.backing = Must(sqlstore.Open(s.path))
	}
}

// AtStep sets faults by read or write, counted from 1 from now on, in place of all earlier ones.
func (s *Store) AtStep(faults map[int]Fault) { s.arm(faults, nil) }

// AtWrite is AtStep counting only writes.
func (s *Store) AtWrite(faults map[int]Fault) { s.arm(nil, faults) }

func (s *Store) arm(atStep, atWrite map[int]Fault) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.steps, s.writes, s.atStep, s.atWrite = 0, 0, atStep, atWrite
}

// Counts returns the steps, and the writes among them, since faults were last set.
func (s *Store) Counts() (steps, writes int) {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.steps, s.writes
}

// WhileFull runs do with every write failing.
func (s *Store) WhileFull(do func()) { s.with(&s.full, do) }

// Aside runs do with no step counted or faulted.
func (s *Store) Aside(do func()) { s.with(&s.inFault, do) }

func (s *Store) with(flag *bool, do func()) {
	if do == nil {
		return
	}
	swap := func(to bool) (was bool) {
		s.mu.Lock()
		defer s.mu.Unlock()
		was, *flag = *flag, to
		return was
	}
	defer swap(swap(true))
	do()
}

func (s *Store) next(write bool) (fault Fault) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if !s.inFault {
		s.steps++
		fault = s.atStep[s.steps]
		if write {
			s.writes++
			if s.atWrite != nil {
				fault = s.atWrite[s.writes]
			}
		}
	}
	fault.Fail = fault.Fail || write && s.full
	return fault
}

// Get implements gate.Store.
func (s *Store) Get(key string) ([]byte, error) {
	fault := s.next(false)
	s.Aside(fault.Before)
	defer s.Aside(fault.Late)
	if fault.Fail {
		return nil, ErrDisk
	}
	return s.backing.Get(key)
}

// CompareAndSwap implements gate.Store.
func (s *Store) CompareAndSwap(key string, old []byte, writes map[string][]byte) (bool, error) {
	fault := s.next(true)
	s.Aside(fault.Before)
	defer s.Aside(fault.Late)
	switch {
	case fault.Fail:
		return false, ErrDisk
	case fault.Lose:
		return false, nil
	}
	swapped, err := s.backing.CompareAndSwap(key, old, writes)
	if fault.Unsynced {
		return false, ErrDisk
	}
	return swapped, err
}
