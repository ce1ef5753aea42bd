// Package mobileos reaches the parts of a phone that the toolkit does not: its
// key store, its screen and its backups.
//
// Call Protect once at start, before any state is written. Where HasKeyStore is
// true, Seal wraps the short secret that opens the owner's vault, and Unseal
// gives it back once the owner has unlocked the device. Elsewhere the app asks
// for a passphrase.
//
// The system's unlock prompt can send the app to the background, and its answer
// can arrive just before the app returns. So leaving the foreground must not
// cancel Seal or Unseal.
package mobileos

import "errors"

// Seal and Unseal fail with these where the owner can do something about it.
var (
	ErrNoScreenLock = errors.New("this phone has no screen lock: " +
		"set a PIN, pattern or passcode in its settings, then try again")
	ErrCancelled = errors.New("the phone was not unlocked: try again, and unlock it when asked")
	ErrKeyLost   = errors.New("this phone no longer has the key that guards your identity, " +
		"as happens when its screen lock is removed: start again and pair anew")
)
