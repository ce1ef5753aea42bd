package phone_test

import (
	"errors"
	"testing"
	"time"

	"github.com/pulse-qr/pulse-qr/internal/phone"
	"github.com/pulse-qr/pulse-qr/internal/sim/rig"
	"github.com/pulse-qr/pulse-qr/internal/sim/rig/rigtest"
	"github.com/pulse-qr/pulse-qr/owner"
)

// failingStore loses the owner's reads or writes while told to.
type failingStore struct {
	owner.Store
	reads, writes bool
}

var errDisk = errors.New("the disk failed")

func (s *failingStore) Get(key string) ([]byte, error) {
	if s.reads {
		return nil, errDisk
	}
	return s.Store.Get(key)
}

func (s *failingStore) CompareAndSwap(key string, old []byte, writes map[string][]byte) (bool, error) {
	if s.writes {
		return false, errDisk
	}
	return s.Store.CompareAndSwap(key, old, writes)
}

func TestAnUnsavedRevokeOutlastsALockAndIsNotCalledAcknowledged(t *testing.T) {
	const passphrase = "correct horse"
	disk := new(failingStore)
	wrap := func(store owner.Store) owner.Store {
		disk.Store = store
		return disk
	}
	b := rigtest.Ready(t, rig.Options{Passphrase: passphrase, Phone: phone.Config{WrapStore: wrap}}, nil)
	relock := func() {
		b.Phone.Lock()
		b.OK(b.Phone.Unlock(t.Context(), passphrase))
	}
	wantWaiting := func(when string) {
		t.Helper()
		if ticket := b.Ticket(); !ticket.Revoked || ticket.Acknowledged {
			t.Fatalf("%s: %+v", when, ticket)
		}
	}
	disk.reads, disk.writes = true, true
	b.OK(b.Phone.Revoke(b.Ticket().Hash))
	wantWaiting("with no reads")
	disk.reads = false
	b.Advance(time.Second)
	if view := b.Phone.Views.Get(); view.Revoke.Acknowledged || view.Revoke.Problem == "" || view.Frame.Text == "" {
		t.Fatalf("with no writes: %+v, showing %q", view.Revoke, view.Frame.Text)
	}
	relock()
	wantWaiting("after a lock")

	disk.writes = false
	b.Advance(time.Second)
	relock()
	wantWaiting("once stored")
	b.OK(b.Phone.Revoke(b.Ticket().Hash))
	b.PhoneUntil("the acknowledgement", func(p phone.View) bool { return p.Revoke.Acknowledged })
}
