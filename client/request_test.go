package client

import (
	"crypto/sha256"
	"net"
	"os"
	"path/filepath"
	"testing"

	"github.com/pulse-qr/pulse-qr/internal/act/payload"
	"github.com/pulse-qr/pulse-qr/internal/delegate/wire"
	"github.com/pulse-qr/pulse-qr/pulse"
)

// askCrashingGate asks a mock gate that challenges with the given payload, and then hangs up.
func askCrashingGate(t *testing.T, challenged string) (result Result, signed bool) {
	dir, err := os.MkdirTemp("", "pq")
	if err != nil {
		t.Fatal(err)
	}
	defer os.RemoveAll(dir)
	c := Client{Key: pulse.KeyFromSeed([32]byte{1}), Socket: filepath.Join(dir, "s")}
	listener, err := net.ListenUnix("unix", &net.UnixAddr{Name: c.Socket})
	if err != nil {
		t.Fatal(err)
	}
	defer listener.Close()
	gotSignature := make(chan bool, 1)
	go func() {
		defer close(gotSignature)
		raw, err := listener.AcceptUnix()
		if err != nil {
			return
		}
		defer raw.Close()
		conn := wire.NewConn(raw)
		form := payload.Form{Route: "note", Title: "Note", Fields: []payload.Field{{Name: "text"}}}
		challenge := pulse.Challenge{Route: "note", PayloadHash: sha256.Sum256([]byte(challenged))}
		gotSignature <- conn.Send(wire.Greeting{Version: wire.Version}) == nil &&
			conn.Receive(&wire.Call{}, wire.ShortLine) == nil &&
			conn.Send(wire.Event{Form: form.Encode()}) == nil && conn.Receive(&wire.Values{}, wire.LongLine) == nil &&
			conn.Send(wire.Event{Challenge: &challenge}) == nil &&
			conn.Receive(&pulse.Request{}, wire.ShortLine) == nil
	}()
	result, _ = c.Request(t.Context(), Request{Route: "note", Values: map[string]string{"text": "mine"}})
	return result, <-gotSignature
}

func TestAnotherActIsNotSigned(t *testing.T) {
	if result, signed := askCrashingGate(t, "text=other\n"); signed || result.State != Forged {
		t.Errorf("signed %t, got %+v", signed, result)
	}
}

func TestALostConnectionAfterSigningIsUnknown(t *testing.T) {
	if result, signed := askCrashingGate(t, "text=mine\n"); !signed || result.State != Unknown || result.ID == "" {
		t.Errorf("signed %t, got %+v", signed, result)
	}
}
