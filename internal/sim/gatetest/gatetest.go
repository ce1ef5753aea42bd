// Package gatetest is the harness for tests of the gate and the owner: a real
// gate on a store that can be made to fail, a clock that moves only when told,
// and an owner's key that signs whatever the test asks, right or wrong.
package gatetest

import (
	"crypto/rand"
	"errors"
	"fmt"
	"sync/atomic"
	"testing"
	"time"

	"github.com/pulse-qr/pulse-qr/gate"
	"github.com/pulse-qr/pulse-qr/pulse"
)

// The keys of every World, and one that it does not know.
var (
	OwnerKey    = pulse.KeyFromSeed([32]byte{1})
	ExecutorKey = pulse.KeyFromSeed([32]byte{2})
	DelegateKey = pulse.KeyFromSeed([32]byte{3})
	StrangerKey = pulse.KeyFromSeed([32]byte{4})
)

// Times and caps, unless a test says otherwise.
const (
	Start      pulse.Millis = 1_800_000_000_000
	TicketLife pulse.Millis = 3_600_000
	PermitLife pulse.Millis = 30_000
	Budget                  = 1000
	Price                   = 10
)

// Verdicts that are not states of the profile.
const (
	Allowed  pulse.State = "ALLOW"
	Rollback pulse.State = "ROLLBACK"
	Broken   pulse.State = "DISK"
)

// Verdict names what a call of the gate returned.
func Verdict(err error) pulse.State {
	switch {
	case err == nil:
		return Allowed
	case gate.StateOf(err) != "":
		return gate.StateOf(err)
	case errors.Is(err, gate.ErrClockRollback):
		return Rollback
	case errors.Is(err, ErrDisk):
		return Broken
	}
	return pulse.State(err.Error())
}

// Want fails the test unless err has that verdict.
func Want(t testing.TB, want pulse.State, err error) {
	t.Helper()
	if got := Verdict(err); got != want {
		t.Fatalf("got %s, want %s (%v)", got, want, err)
	}
}

// Check panics on an error in a test's set-up.
func Check(err error) {
	if err != nil {
		panic(err)
	}
}

// Must is Check for a call with a result.
func Must[T any](value T, err error) T {
	Check(err)
	return value
}

// World is one executor. Its methods are safe for concurrent use, but for Connect and Restart.
type World struct {
	Gate    *gate.Gate
	Config  gate.Config
	Store   *Store
	Session pulse.Nonce
	// Effects counts the dispatches that ran.
	Effects atomic.Int64

	elapsed, counter atomic.Int64
}

type marker struct{ set bool }

func (m *marker) Exists() (bool, error) { return m.set, nil }
func (m *marker) Set() error            { m.set = true; return nil }

// New returns a connected gate on a new SQLite file.
func New(t testing.TB) *World { return On(NewStore(t)) }

// On returns a connected gate on an empty store.
func On(store *Store) *World {
	w := &World{Store: store}
	w.Config = gate.Config{
		Key: ExecutorKey, Issuer: OwnerKey.Public(), Store: store, Marker: new(marker), Initialize: true,
		AcceptTestSensors: true, Clock: func() time.Time { return w.Now().Time() },
	}
	w.Gate = Must(gate.Open(w.Config))
	Check(w.Connect())
	return w
}

// Now is the executor's time.
func (w *World) Now() pulse.Millis { return Start + pulse.Millis(w.elapsed.Load()) }

// Advance moves the clock, either way.
func (w *World) Advance(by pulse.Millis) { w.elapsed.Add(int64(by)) }

// Connect starts a new session, for which later pulses are signed.
func (w *World) Connect() error {
	session, err := w.Gate.Connect()
	if err == nil {
		w.Session = session
	}
	return err
}

// Restart drops the gate without warning, and opens a new one on the same store.
func (w *World) Restart() {
	w.Store.AtStep(nil)
	w.Store.Reopen()
	w.Gate = Must(gate.Open(w.Config))
}

// Action returns an act of the route "pay", the only one in these tickets.
func Action(amount int64) gate.Action {
	return gate.Action{
		Route:     "pay",
		RouteHash: pulse.Sum([]byte("pay")),
		Payload:   fmt.Appendf(nil, "pay José %d", amount),
		Amount:    amount,
	}
}

// Draft returns an unsigned ticket that begins now.
func (w *World) Draft() pulse.Ticket {
	return pulse.Ticket{
		Issuer:   OwnerKey.ID(),
		Audience: ExecutorKey.ID(),
		Delegate: DelegateKey.ID(),
		Nonce:    Must(pulse.NewNonce(rand.Reader)),
		Scope:    pulse.Scope{{Route: Action(0).Route, RouteHash: Action(0).RouteHash, MaxAmount: Budget}},
		MaxUses:  100, IssuedAt: w.Now(), ExpiresAt: w.Now() + TicketLife,
	}
}
