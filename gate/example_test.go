package gate_test

import (
	"bytes"
	"crypto/rand"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"sync"
	"time"

	"github.com/pulse-qr/pulse-qr/gate"
	"github.com/pulse-qr/pulse-qr/owner"
	"github.com/pulse-qr/pulse-qr/pulse"
)

// mapStore shows the whole of a Store. A real one must outlive the process.
type mapStore struct {
	mu        sync.Mutex
	documents map[string][]byte
}

func newMapStore() *mapStore { return &mapStore{documents: map[string][]byte{}} }

func (s *mapStore) Get(key string) ([]byte, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.documents[key], nil
}

func (s *mapStore) CompareAndSwap(key string, old []byte, writes map[string][]byte) (bool, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if !bytes.Equal(s.documents[key], old) {
		return false, nil
	}
	maps.Copy(s.documents, writes)
	return true, nil
}

func must[T any](value T, err error) T {
	check(err)
	return value
}

func check(err error) {
	if err != nil {
		panic(err)
	}
}

func Example() {
	dir := must(os.MkdirTemp("", "gate"))
	defer os.RemoveAll(dir)
	ownerKey := must(pulse.NewKey(rand.Reader))
	executorKey := must(pulse.NewKey(rand.Reader))
	delegateKey := must(pulse.NewKey(rand.Reader))
	now := func() pulse.Millis { return pulse.MillisOf(time.Now()) }
	routeHash := pulse.Sum([]byte("whatever defines the pay route"))

	// Once: the owner grants a ticket, and the executor registers it.
	phone := must(owner.Open(owner.Config{Key: ownerKey, Store: newMapStore(), Initialize: true}))
	holding := must(phone.Enrol(owner.Enrolment{Ticket: pulse.Ticket{
		Audience: executorKey.ID(), Delegate: delegateKey.ID(), Nonce: must(pulse.NewNonce(rand.Reader)),
		Scope:   pulse.Scope{{Route: "pay", RouteHash: routeHash, MaxAmount: 100_00}},
		MaxUses: 10, IssuedAt: now(), ExpiresAt: now() + 3_600_000,
	}}))
	executor := must(gate.Open(gate.Config{
		Key: executorKey, Issuer: ownerKey.Public(), Store: newMapStore(),
		Marker: gate.FileMarker(filepath.Join(dir, "initialised")), Initialize: true,
	}))
	check(executor.Register(holding.Ticket, holding.Policy))
	ticket, session := pulse.HashOf(holding.Ticket), must(executor.Connect())

	// For each act: challenge, request, permit and pulse.
	payload := []byte("12.50 EUR for coffee")
	action := gate.Action{Route: "pay", RouteHash: routeHash, Payload: payload, Amount: 12_50}
	challenge := must(executor.Challenge(ticket, action))
	permit, revokes, err := phone.Permit(challenge, now)
	check(err)
	bundle := gate.Bundle{
		Challenge: challenge,
		Request:   must(pulse.SignRequest(delegateKey, challenge)),
		Permit:    permit,
		Revokes:   revokes,
	}
	check(executor.Accept(ticket, must(phone.Pulse(ticket, session, now))))

	pay := func(capability *gate.Capability) error {
		return capability.Dispatch(func() error {
			fmt.Printf("paying %s\n", payload)
			return nil
		})
	}
	fmt.Println(executor.Execute(ticket, bundle, payload, pay))
	fmt.Println(executor.Execute(ticket, bundle, payload, pay))
	// Output:
	// paying 12.50 EUR for coffee
	// <nil>
	// USED: this pulse was already consumed; each act needs a new one
}
