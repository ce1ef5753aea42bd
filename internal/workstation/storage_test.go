package workstation_test

import (
	"bytes"
	"errors"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/pulse-qr/pulse-qr/gate"
	"github.com/pulse-qr/pulse-qr/internal/act/outcome"
	"github.com/pulse-qr/pulse-qr/internal/sim/rig"
	"github.com/pulse-qr/pulse-qr/internal/sim/rig/rigtest"
	"github.com/pulse-qr/pulse-qr/internal/workstation"
	"github.com/pulse-qr/pulse-qr/pulse"
)

// afterConsume does something once an act is in the journal.
type afterConsume struct {
	gate.Store
	do         func()
	unreadable atomic.Bool
}

func (s *afterConsume) wrap(store gate.Store) gate.Store {
	s.Store = store
	return s
}

func (s *afterConsume) Get(key string) ([]byte, error) {
	if strings.Contains(key, "/act/") && s.unreadable.Load() {
		return nil, errors.New("a bad sector")
	}
	return s.Store.Get(key)
}

func (s *afterConsume) CompareAndSwap(key string, old []byte, writes map[string][]byte) (bool, error) {
	swapped, err := s.Store.CompareAndSwap(key, old, writes)
	for written := range writes {
		if swapped && strings.Contains(written, "/act/") {
			s.do()
		}
	}
	return swapped, err
}

func TestADenialScannedAfterTheConsumeStillStopsTheAct(t *testing.T) {
	store := new(afterConsume)
	b := rigtest.Ready(t, rig.Options{Workstation: workstation.Config{WrapStore: store.wrap}}, nil)
	pending, approval := b.Held()
	b.OK(b.Phone.Deny(b.Phone.Views.Get().Act.ID))
	denial := b.Phone.Views.Get().Frame.Text
	store.do = func() { b.Workstation.Receive(denial) }
	b.Verdict(approval, pulse.Live)
	b.Refused(pending, outcome.Denied, "denied")
}

func TestNoReceiptClaimsADispatchWithoutItsPermit(t *testing.T) {
	store := new(afterConsume)
	store.do = func() { store.unreadable.Store(true) }
	b := rigtest.Ready(t, rig.Options{Workstation: workstation.Config{WrapStore: store.wrap}}, nil)
	reply := b.Allowed("1")
	store.unreadable.Store(false)
	later, err := b.Workstation.Result(b.Delegate.Public(), reply.ID)
	if err != nil || later.Outcome != outcome.Allow {
		t.Errorf("%+v, %v", later, err)
	}
	verifies(b, 1)
}

func TestARestoredWorkstationDoesNotSayThatAForgottenActNeverRan(t *testing.T) {
	b := rigtest.Plain(t)
	var backup bytes.Buffer
	b.OK(b.Workstation.Backup(&backup, b.RecoveryKey))
	id := b.Allowed("1").ID
	b.OK(b.Workstation.Lock())
	b.OK(b.Workstation.Restore(&backup, b.RecoveryKey))
	if reply, err := b.Workstation.Result(b.Delegate.Public(), id); err != nil || reply.Outcome != outcome.Unknown {
		t.Errorf("%+v, %v", reply, err)
	}
}
