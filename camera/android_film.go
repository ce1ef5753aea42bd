//go:build android || jvm

package camera

import (
	"context"
	"errors"
	"fmt"

	"github.com/pulse-qr/pulse-qr/internal/platform/android"
)

const cameraPermission = "android.permission.CAMERA"

var errNotAllowed = fmt.Errorf("%w: allow it in Settings > Apps > Pulse QR > Permissions", ErrRefused)

func openAndroid(id string) (Source, error) {
	if android.Denied(cameraPermission) {
		return nil, errNotAllowed
	}
	return openPhone(id, filmWhileInFront)
}

// filmWhileInFront lets go of the device whenever the activity is paused.
func filmWhileInFront(ctx context.Context, side string, frames *mailbox) error {
	if err := android.Require(ctx, cameraPermission); errors.Is(err, android.ErrDenied) {
		return errNotAllowed
	} else if err != nil {
		return err
	}
	for android.AwaitFront(ctx) == nil {
		front, leave := context.WithCancel(ctx)
		go func() {
			defer leave()
			_ = android.AwaitPause(front)
		}()
		err := film(front, side, frames)
		paused := front.Err() != nil
		leave()
		if !paused {
			return err
		}
	}
	return ctx.Err()
}

func displayTurns() (turns int, err error) {
	err = android.Do(func(env *android.Env) {
		display := env.Call(env.Service("window"), "getDefaultDisplay()Landroid/view/Display;")
		turns = env.Call(display, "getRotation()I").Int()
	})
	return turns, err
}
