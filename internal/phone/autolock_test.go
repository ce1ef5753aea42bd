package phone_test

import (
	"context"
	"errors"
	"testing"
	"time"

	"github.com/pulse-qr/pulse-qr/internal/act/outcome"
	"github.com/pulse-qr/pulse-qr/internal/phone"
	"github.com/pulse-qr/pulse-qr/internal/sim/rig"
	"github.com/pulse-qr/pulse-qr/internal/sim/rig/rigtest"
)

// handset is a phone that locks by itself, and whose key store runs prompt for each unlock.
type handset struct {
	rigtest.Bench
	prompt func() error
}

func (*handset) Seal(_ context.Context, secret []byte) ([]byte, error) { return secret, nil }

func (h *handset) Unseal(_ context.Context, sealed []byte) ([]byte, error) { return sealed, h.prompt() }

func newHandset(t *testing.T) *handset {
	h := &handset{prompt: func() error { return nil }}
	r, err := rig.New(t.TempDir(), rig.Options{Attended: true, Phone: phone.Config{KeyStore: h}})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { r.Close() })
	h.Bench = rigtest.Bench{Rig: r, T: t}
	h.OK(r.Pair())
	if err := r.Grant(nil); !errors.Is(err, phone.ErrUnlockAgain) {
		t.Fatalf("a grant before any unlock: %v", err)
	}
	h.unlock()
	h.OK(r.Grant(nil))
	return h
}

func (h *handset) unlock() { h.OK(h.Phone.Unlock(h.T.Context(), "")) }

func (h *handset) is(want phone.Phase, when string) {
	h.T.Helper()
	h.Phone.Tick()
	if got := h.Phone.Views.Get().Phase; got != want {
		h.T.Fatalf("%s: the phase is %d, want %d", when, got, want)
	}
}

func TestLocksWithoutATouch(t *testing.T) {
	h := newHandset(t)
	for _, minutes := range []int{phone.DefaultLockMinutes, 1, phone.MaxLockMinutes} {
		if minutes != phone.DefaultLockMinutes {
			h.OK(h.Phone.SetLockMinutes(minutes))
			h.Phone.Lock()
			h.unlock()
		}
		almost := time.Duration(minutes)*time.Minute - time.Second
		for range 2 {
			h.Phone.Touch()
			h.Advance(almost)
			h.is(phone.Ready, "just in time")
		}
		h.Advance(time.Second)
		h.Phone.Touch()
		h.is(phone.Locked, "too late")
		h.unlock()
	}
	for _, minutes := range []int{-1, 0, phone.MaxLockMinutes + 1} {
		if h.Phone.SetLockMinutes(minutes) == nil {
			t.Errorf("took %d minutes", minutes)
		}
	}
}

func TestScanningIsNoTouch(t *testing.T) {
	h := newHandset(t)
	h.Advance(phone.DefaultLockMinutes*time.Minute - 10*time.Second)
	h.Pay("1")
	h.PhoneUntil("the act", func(v phone.View) bool { return v.Act != nil })
	h.Advance(10 * time.Second)
	h.is(phone.Locked, "with an act on show")
}

func TestLeavingLocksAndAPermissionPromptDoesNot(t *testing.T) {
	h := newHandset(t)
	h.Advance(time.Minute)
	h.Phone.Cover()
	h.Advance(time.Minute)
	h.Phone.Foreground()
	h.is(phone.Ready, "after a permission prompt")
	h.Phone.Background()
	h.is(phone.Locked, "on leaving")
}

func TestApprovingNeedsAFreshUnlock(t *testing.T) {
	for name, pushAside := range map[string]func(*phone.Phone){
		"a prompt on top": (*phone.Phone).Cover, "a whole-screen prompt": (*phone.Phone).Background,
	} {
		t.Run(name, func(t *testing.T) {
			h := newHandset(t)
			h.Advance(time.Minute)
			pending := h.Pay("1")
			act, err := h.Review()
			h.OK(err)
			for _, answer := range []error{errors.New("cancelled"), nil} {
				if err := h.ReadAndApprove(act.ID); !errors.Is(err, phone.ErrUnlockAgain) {
					t.Fatalf("approving after a minute: %v", err)
				}
				h.prompt = func() error {
					pushAside(h.Phone)
					h.Advance(5 * time.Second)
					return answer
				}
				if err := h.Phone.Unlock(t.Context(), ""); !errors.Is(err, answer) {
					t.Fatal(err)
				}
				h.Phone.Foreground()
				h.PhoneUntil("the same act", func(v phone.View) bool { return v.Act != nil && v.Act.Approvable })
			}
			h.OK(h.Phone.Approve(act.ID))
			h.Ends(pending, outcome.Allow)
		})
	}
}

func TestLeavingDuringTheUnlockPromptLocks(t *testing.T) {
	h := newHandset(t)
	h.prompt = func() error {
		h.Phone.Background()
		return nil
	}
	h.unlock()
	h.Advance(5 * time.Second)
	h.is(phone.Locked, "never back")
}
