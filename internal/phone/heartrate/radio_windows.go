package heartrate

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"sync/atomic"

	"github.com/go-ole/go-ole"
	"tinygo.org/x/bluetooth"
)

type adapter struct{ *bluetooth.Adapter }

// enable joins the process's multithreaded apartment, which then serves every thread.
var enable = sync.OnceValue(func() error {
	const alreadyJoined = 1 // S_FALSE
	err := bluetooth.DefaultAdapter.Enable()
	if failure, ok := errors.AsType[*ole.OleError](err); err == nil || ok && failure.Code() == alreadyJoined {
		return nil
	}
	return fmt.Errorf("%w (%w)", errNoAdapter, err)
})

// openAdapter gives each use an Adapter of its own, so that an old link's events
// cannot reach a new link's handler.
func openAdapter(context.Context) (adapter, error) {
	return adapter{&bluetooth.Adapter{}}, enable()
}

func (a adapter) connect(_ context.Context, address bluetooth.Address) (link, error) {
	// When the link drops, the library frees the device itself. After that, even
	// asking whether it is connected would touch freed memory.
	var freed atomic.Bool
	a.SetConnectHandler(func(_ bluetooth.Device, connected bool) {
		if !connected {
			freed.Store(true)
		}
	})
	device, err := a.Connect(address, bluetooth.ConnectionParams{})
	return link{
		Device: device,
		isUp:   func() bool { return !freed.Load() },
		close: func() {
			if !freed.Swap(true) {
				_ = device.Disconnect()
			}
		},
	}, err
}

// unsubscribe has nothing to do: closing the device's services ends its notifications.
func unsubscribe(*bluetooth.DeviceCharacteristic) {}
