package mobileos

// #cgo CFLAGS: -fobjc-arc
// #cgo LDFLAGS: -framework Foundation -framework LocalAuthentication -framework Security -framework UIKit
// #include <stdlib.h>
// #include <Security/SecBase.h>
// #include "native_ios.h"
import "C"

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"
	_ "time/tzdata" // Go knows no place for zones on iOS
	"unsafe"
)

// On the scale of the slider in Settings, where this is about half of the panel's
// light. Full brightness washes a code out on a webcam.
const codeBrightness = 0.75

// wrap leaves the secret in the Keychain, so the sealed bytes hold only its name.
func wrap(_ context.Context, name string, secret []byte) ([]byte, error) {
	if !C.iosHasPasscode() {
		return nil, ErrNoScreenLock
	}
	item := C.CString(name)
	defer C.free(unsafe.Pointer(item))
	return nil, keychainError(C.iosStore(item, unsafe.Pointer(unsafe.SliceData(secret)), C.int(len(secret))))
}

func unwrap(ctx context.Context, name string, _ []byte) ([]byte, error) {
	// iOS may start an app unseen, even while locked, and shows it no prompt until it is active.
	for !C.iosIsActive() {
		select {
		case <-time.After(20 * time.Millisecond):
		case <-ctx.Done():
			return nil, ctx.Err()
		}
	}
	item, reason := C.CString(name), C.CString(unlockReason)
	defer C.free(unsafe.Pointer(item))
	defer C.free(unsafe.Pointer(reason))

	prompt, cancelled := C.iosNewPrompt(reason), make(chan struct{})
	defer C.iosFreePrompt(prompt)
	stop := context.AfterFunc(ctx, func() {
		C.iosCancelPrompt(prompt)
		close(cancelled)
	})
	var found unsafe.Pointer
	var length C.int
	status := C.iosLoad(item, prompt, &found, &length)
	defer C.free(found)
	if !stop() {
		<-cancelled
	}
	if err := keychainError(status); err != nil {
		return nil, cmp.Or(ctx.Err(), err)
	}
	secret := unsafe.Slice((*byte)(found), length)
	defer clear(secret)
	return bytes.Clone(secret), nil
}

func keychainError(status C.int32_t) error {
	switch status {
	case C.errSecSuccess:
		return nil
	case C.errSecItemNotFound:
		return ErrKeyLost
	case C.errSecUserCanceled, C.errSecAuthFailed, C.errSecInteractionNotAllowed:
		return ErrCancelled
	case C.errSecMissingEntitlement:
		return errors.New("this copy of the app is not signed to use the Keychain: " +
			"build it with make ios and a provisioning profile")
	}
	return fmt.Errorf("the Keychain failed with code %d: try again, or restart the phone", status)
}

// ShowingCode keeps the screen on, at a brightness that suits a webcam.
func ShowingCode(on bool) error {
	C.iosShowingCode(C.bool(on), codeBrightness)
	return nil
}

//export iosMoved
func iosMoved(front, left C.bool) { moved(bool(front), bool(left)) }

// Go leaves time.Local at UTC on iOS.
func init() {
	name := C.iosTimeZone()
	defer C.free(unsafe.Pointer(name))
	if zone, err := time.LoadLocation(C.GoString(name)); err == nil {
		time.Local = zone
	}
}

// protect cannot stop screenshots: iOS gives an app no way to.
func protect(stateDir string) error {
	folder := C.CString(stateDir)
	defer C.free(unsafe.Pointer(folder))
	if failure := C.iosProtect(folder); failure != nil {
		defer C.free(unsafe.Pointer(failure))
		return errors.New(C.GoString(failure))
	}
	return nil
}
