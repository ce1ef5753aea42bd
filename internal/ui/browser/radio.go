//go:build js

package browser

import (
	"context"
	"errors"
	"syscall/js"

	"github.com/pulse-qr/pulse-qr/internal/phone/heartrate"
)

var errNoBluetooth = errors.New("this browser has no Web Bluetooth: use Chrome on Android, or the Pulse QR app")

// Radio is Web Bluetooth. A page may not list straps: the owner picks one in the browser's own chooser.
type Radio struct{}

// Choose shows that chooser, and must follow a tap.
func (Radio) Choose(ctx context.Context) (heartrate.Strap, error) {
	device, err := Await(ctx, host.Call("chooseStrap"))
	if failure, ok := errors.AsType[*Error](err); ok {
		switch failure.Name {
		case "NotSupportedError":
			err = errNoBluetooth
		case "NotFoundError":
			err = errors.New("no strap was picked: wear yours to wake it, and check that Bluetooth is on")
		default:
			err = heartrate.ErrRefused
		}
	}
	if err != nil {
		return heartrate.Strap{}, err
	}
	return heartrate.Strap{ID: device.String()}, nil
}

// Scan fails; see Choose.
func (Radio) Scan(context.Context, func(heartrate.Strap)) error { return errors.ErrUnsupported }

// Listen implements heartrate.Radio.
func (Radio) Listen(ctx context.Context, strap heartrate.Strap, notified func([]byte)) error {
	notify := js.FuncOf(func(_ js.Value, args []js.Value) any {
		notified(ToBytes(args[0]))
		return nil
	})
	defer notify.Release()
	stop := js.Global().Get("AbortController").New()
	defer stop.Call("abort")
	_, err := Await(ctx, host.Call("listenToStrap", strap.ID, notify, stop.Get("signal")))
	failure, rejected := errors.AsType[*Error](err)
	switch {
	case rejected && failure.Name == "NotFoundError":
		return heartrate.ErrNotAStrap
	case rejected:
		return heartrate.ErrUnreachable
	}
	return heartrate.ErrLost
}
