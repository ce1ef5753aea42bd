//go:build android || jvm

package mobileos

import (
	"fmt"
	"time"

	"github.com/pulse-qr/pulse-qr/internal/platform/android"
)

const (
	flagKeepScreenOn = 0x80
	// Half of the panel's light: full brightness washes a code out on a webcam.
	codeBrightness   = 0.5
	ownersBrightness = -1
	// A busy UI thread may be waiting for our caller. It will still make the change.
	uiPatience = 50 * time.Millisecond
)

// ShowingCode keeps the screen on, at a brightness that suits a webcam.
func ShowingCode(on bool) error {
	flags, brightness := 0, float32(ownersBrightness)
	if on {
		flags, brightness = flagKeepScreenOn, codeBrightness
	}
	outcome := android.Post(func(env *android.Env) {
		window := env.Call(env.Activity(), "getWindow()Landroid/view/Window;")
		env.Call(window, "setFlags(II)V", flags, flagKeepScreenOn)
		attributes := env.Call(window, "getAttributes()Landroid/view/WindowManager$LayoutParams;")
		env.SetFloat(attributes, "screenBrightness", brightness)
		env.Call(window, "setAttributes(Landroid/view/WindowManager$LayoutParams;)V", attributes)
	})
	select {
	case err := <-outcome:
		if err != nil {
			return fmt.Errorf("the screen may dim while the code shows: %w", err)
		}
	case <-time.After(uiPatience):
	}
	return nil
}

func init() {
	android.OnMove = func(name string) { moved(name == "resumed", name == "stopped") }
}

// protect checks that this is our activity, which hides its window from the first
// frame on. The manifest that names it also forbids backups.
func protect(string) error {
	return android.Do(func(*android.Env) {})
}
