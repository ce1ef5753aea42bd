//go:build !android && !ios && !jvm

package mobileos

import (
	"context"
	"errors"
)

// HasKeyStore says whether Seal and Unseal work on this platform.
const HasKeyStore = false

var errNoKeyStore = errors.New("only a phone has a key store: use a passphrase")

// Seal wraps a short secret with a key that never leaves the device. It may ask
// the owner to unlock the device, so call it off the UI thread.
func Seal(context.Context, []byte) ([]byte, error) { return nil, errNoKeyStore }

// Unseal returns the secret that Seal wrapped. It asks the owner to unlock the
// device and waits for the answer, so call it off the UI thread.
func Unseal(context.Context, []byte) ([]byte, error) { return nil, errNoKeyStore }

// ShowingCode keeps a phone's screen on, at a brightness that suits a webcam.
// A desktop's screen is left as its user set it.
func ShowingCode(bool) error { return nil }

// Protect keeps a phone's screen out of the recent-apps view, and its state
// folder out of backups. A desktop's are its user's to manage.
func Protect(string) error { return nil }
