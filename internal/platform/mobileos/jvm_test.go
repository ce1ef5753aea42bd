//go:build jvm

package mobileos

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/pulse-qr/pulse-qr/internal/platform/android/androidtest"
)

var secret = []byte("opens the owner's vault")

func seal(t *testing.T) []byte {
	t.Helper()
	sealed, err := Seal(t.Context(), secret)
	if err != nil || bytes.Contains(sealed, secret) {
		t.Fatalf("sealed %q: %v", sealed, err)
	}
	return sealed
}

func TestAndroidKeystore(t *testing.T) {
	for _, level := range []int{26, 29, 30, 35} {
		for _, c := range []struct {
			fact, value, prompts string
			want                 error
		}{
			{"answer", "yes", "1", nil},
			{"answer", "no", "1", ErrCancelled},
			{"answer", "interrupt", "1", ErrCancelled},
			{"answer", "weak", "1", errWeakUnlock},
			{"screenLock", "off", "0", ErrNoScreenLock},
			{"keys", "lost", "0", ErrKeyLost},
			{"keys", "invalid", "0", ErrKeyLost},
		} {
			t.Run(fmt.Sprint(level, " ", c.fact, " ", c.value), func(t *testing.T) {
				phone := androidtest.Start(t, level)
				sealed := seal(t)
				seal(t) // must not harm the first
				phone.Set("prompts", "0")
				phone.Set(c.fact, c.value)
				got, err := Unseal(t.Context(), sealed)
				if !errors.Is(err, c.want) || bytes.Equal(got, secret) != (c.want == nil) ||
					phone.Get("prompts") != c.prompts {
					t.Errorf("got %q, %v, after %s prompts", got, err, phone.Get("prompts"))
				}
			})
		}
	}
}

func TestAndroidSealNeedsAScreenLock(t *testing.T) {
	androidtest.Start(t, 35).Set("screenLock", "off")
	if _, err := Seal(t.Context(), secret); !errors.Is(err, ErrNoScreenLock) {
		t.Fatal(err)
	}
}

func TestAndroidPassingFaultIsNotALostKey(t *testing.T) {
	phone := androidtest.Start(t, 35)
	sealed := seal(t)
	phone.Set("keys", "broken")
	_, err := Unseal(t.Context(), sealed)
	if err == nil || errors.Is(err, ErrKeyLost) || !strings.Contains(err.Error(), "Failed to obtain") {
		t.Fatal(err)
	}
}

func TestAndroidRefusesDamagedBytes(t *testing.T) {
	androidtest.Start(t, 35)
	sealed := seal(t)
	sealed[len(sealed)-1] ^= 1
	for _, damaged := range [][]byte{nil, sealed[:nameLength+3], sealed} {
		if got, err := Unseal(t.Context(), damaged); !errors.Is(err, errDamaged) || got != nil {
			t.Errorf("got %q, %v", got, err)
		}
	}
}

func TestAndroidCancellingTakesThePromptDown(t *testing.T) {
	phone := androidtest.Start(t, 35)
	sealed := seal(t)
	phone.Await("prompting", "no")
	phone.Set("answer", "wait")
	ctx, cancel := context.WithCancel(t.Context())
	outcome := make(chan error)
	go func() {
		_, err := Unseal(ctx, sealed)
		outcome <- err
	}()
	phone.Await("prompting", "yes")
	cancel()
	if err := <-outcome; !errors.Is(err, context.Canceled) {
		t.Fatal(err)
	}
	phone.Await("prompting", "no")
}

func TestAndroidReportsLeavingAndReturning(t *testing.T) {
	phone, told := androidtest.Start(t, 26), make(chan string, 1)
	phone.Await("front", "yes")
	tracked.Set(whereabouts{front: true}) // forget other tests' moves
	tell := func(move string) func() { return func() { told <- move } }
	go Follow(t.Context(), Moves{Covered: tell("no"), Left: tell("gone"), Returned: tell("yes")})
	<-told
	for _, front := range []string{"no", "yes", "no", "gone", "yes"} {
		phone.Set("front", front)
		if got := <-told; got != front {
			t.Fatalf("told %s, want %s", got, front)
		}
	}
}

func TestAndroidDrawsOnEachNewSurface(t *testing.T) {
	phone := androidtest.Start(t, 28)
	for _, old := range []string{"destroyed", "unreported", "destroyed", "unreported"} {
		phone.Set("oldSurface", old)
		if got := phone.Get("screen"); got != "drawn" {
			t.Errorf("after a surface that was %s, the screen is %s", old, got)
		}
	}
}

func TestAndroidWindow(t *testing.T) {
	phone, state := androidtest.Start(t, 35), filepath.Join(t.TempDir(), "state")
	if err := Protect(state); err != nil {
		t.Fatal(err)
	}
	if info, err := os.Stat(state); err != nil || info.Mode().Perm() != 0o700 {
		t.Errorf("state folder: %v, %v", info, err)
	}
	for _, c := range []struct {
		on   bool
		want string
	}{{true, "2080 0.5 hidden"}, {false, "2000 -1.0 hidden"}} {
		err := ShowingCode(c.on)
		got := phone.Get("flags") + " " + phone.Get("brightness") + " " + phone.Get("overlays")
		if got != c.want || err != nil {
			t.Errorf("showing %v: got %s, %v", c.on, got, err)
		}
	}
}
