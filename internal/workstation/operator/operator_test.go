package operator

import (
	"context"
	"encoding/gob"
	"errors"
	"fmt"
	"net"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/pulse-qr/pulse-qr/internal/workstation"
	"github.com/pulse-qr/pulse-qr/internal/workstation/diskstore"
	"github.com/pulse-qr/pulse-qr/internal/workstation/remedy"
	"github.com/pulse-qr/pulse-qr/pulse"
)

// serving starts an unpaired workstation, and returns the way to it through its socket.
func serving(t *testing.T) Remote {
	dir, err := os.MkdirTemp("", "pq") // t.TempDir can be too long for a socket's path
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { os.RemoveAll(dir) })
	w, err := diskstore.OpenWorkstation(dir, workstation.Config{Throwaway: true})
	if err != nil {
		t.Fatal(err)
	}
	if _, err := w.SetUp("Desk", ""); err != nil {
		t.Fatal(err)
	}
	served := make(chan error, 1)
	go func() { served <- Serve(t.Context(), Local{Workstation: w}) }()
	t.Cleanup(func() {
		if err := errors.Join(<-served, w.Close()); err != nil {
			t.Error(err)
		}
	})
	for len(served) == 0 {
		if _, err := Remote(dir).Do(GetStatus{}); err == nil {
			break
		}
		time.Sleep(time.Millisecond)
	}
	return Remote(dir)
}

func do(t *testing.T, console Console, command Command) Status {
	t.Helper()
	status, err := console.Do(command)
	if err != nil {
		t.Fatalf("%T: %v", command, err)
	}
	return status
}

func TestCommandsCrossTheSocketWithTheirMembers(t *testing.T) {
	remote := serving(t)
	key := pulse.KeyFromSeed([32]byte{7}).Public()
	status := do(t, remote, AddDelegate{Name: "bot", Key: key})
	if !slices.Contains(status.Delegates, Delegate{Name: "bot", Key: key}) {
		t.Errorf("the delegates are %+v", status.Delegates)
	}
	if id := do(t, remote, SetCamera{ID: "usb-2"}).Camera.ID; id != "usb-2" {
		t.Errorf("the camera is %q", id)
	}
	if phase := do(t, remote, Pair{}).Phase; phase != workstation.Pairing {
		t.Errorf("the phase is %s", phase)
	}
}

func TestAnEmptyValueDoesNotRemoveASecret(t *testing.T) {
	remote := serving(t)
	do(t, remote, SetSecret{Name: "TOKEN", Value: []byte("hunter2")})
	_, _ = remote.Do(SetSecret{Name: "TOKEN", Value: []byte{}})
	if secrets := do(t, remote, GetStatus{}).Secrets; !slices.Equal(secrets, []string{"TOKEN"}) {
		t.Errorf("the secrets are %q", secrets)
	}
	if secrets := do(t, remote, RemoveSecret{Name: "TOKEN"}).Secrets; len(secrets) > 0 {
		t.Errorf("%q is still there", secrets)
	}
}

func TestWatchFollowsChanges(t *testing.T) {
	remote := serving(t)
	ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
	defer cancel()
	for status := range remote.Watch(ctx) {
		if status.Phase == workstation.Locked {
			return
		}
		do(t, remote, Lock{})
	}
	t.Error("the watcher never saw the lock")
}

type failing struct{}

func (failing) run(*workstation.Workstation) error {
	return fmt.Errorf("cannot ask: %w", remedy.Add(errors.New("no ticket"), remedy.ProposeTicket, "bot"))
}

func TestARemedySurvivesTheSocket(t *testing.T) {
	gob.Register(failing{})
	_, err := serving(t).Do(failing{})
	reason, step := remedy.Split(err)
	if reason != "cannot ask: no ticket" || step != (remedy.Step{Action: remedy.ProposeTicket, Subject: "bot"}) {
		t.Errorf("got %q, with the step %+v", reason, step)
	}
	if !strings.HasSuffix(err.Error(), "pulse-qr-agent ticket bot") {
		t.Errorf("a terminal would say %q", err)
	}
}

func TestACommandOfAnotherReleaseIsRefusedWithAReason(t *testing.T) {
	conn, err := net.Dial("unix", socketPath(string(serving(t))))
	if err != nil {
		t.Fatal(err)
	}
	defer conn.Close()
	var reply answer
	err = errors.Join(gob.NewEncoder(conn).Encode(struct{ Verb string }{"stop"}), gob.NewDecoder(conn).Decode(&reply))
	if err != nil || !strings.Contains(reply.Error, "same release") {
		t.Errorf("got %q, %v", reply.Error, err)
	}
}

func TestAClosedAppIsNotRunning(t *testing.T) {
	status, err := Remote(t.TempDir()).Do(GetStatus{})
	if !errors.Is(err, ErrNotRunning) || status.Phase != NotRunning {
		t.Errorf("got %s, %v", status.Phase, err)
	}
}
