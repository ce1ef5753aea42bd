//go:build android || ios || jvm

package mobileos

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"os"
)

// HasKeyStore says whether Seal and Unseal work on this platform.
const HasKeyStore = true

const (
	unlockReason = "Unlock Pulse QR"
	// Sealed bytes start with the name of their own entry in the key store, so
	// sealing again never harms an earlier secret.
	nameLength = 26
)

var errDamaged = errors.New("the sealed key on this phone is damaged: clear the app's data and pair anew")

// Seal wraps a short secret with a key that never leaves the device. It may ask
// the owner to unlock the device, so call it off the UI thread.
func Seal(ctx context.Context, secret []byte) ([]byte, error) {
	name := rand.Text()[:nameLength]
	wrapped, err := wrap(ctx, name, secret)
	if err != nil {
		return nil, err
	}
	return append([]byte(name), wrapped...), nil
}

// Unseal returns the secret that Seal wrapped. It asks the owner to unlock the
// device and waits for the answer, so call it off the UI thread.
func Unseal(ctx context.Context, sealed []byte) ([]byte, error) {
	if len(sealed) < nameLength {
		return nil, errDamaged
	}
	return unwrap(ctx, string(sealed[:nameLength]), sealed[nameLength:])
}

// Protect creates the state folder, and keeps it out of backups and the screen
// out of the recent-apps view.
func Protect(stateDir string) error {
	if err := os.MkdirAll(stateDir, 0o700); err != nil {
		return err
	}
	if err := protect(stateDir); err != nil {
		return fmt.Errorf("the app's data cannot be kept out of backups: %w", err)
	}
	return nil
}
