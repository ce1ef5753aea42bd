//go:build !android

package heartrate

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"
	"time"

	"github.com/godbus/dbus/v5"
	"tinygo.org/x/bluetooth"
)

const bluez = "org.bluez"

// adapter is a BlueZ controller. The library has no deadlines and knows only
// hci0, so those parts go straight to D-Bus.
type adapter struct {
	*bluetooth.Adapter
	bus  *dbus.Conn
	path dbus.ObjectPath
}

// openAdapter takes the first controller that is on.
func openAdapter(ctx context.Context) (adapter, error) {
	bus, err := dbus.SystemBus()
	if err != nil {
		return adapter{}, errNoAdapter
	}
	ctx, cancel := context.WithTimeout(ctx, connectLimit)
	defer cancel()
	var objects map[dbus.ObjectPath]map[string]map[string]dbus.Variant
	err = bus.Object(bluez, "/").CallWithContext(ctx,
		"org.freedesktop.DBus.ObjectManager.GetManagedObjects", 0).Store(&objects)
	if failure, ok := errors.AsType[dbus.Error](err); ok && failure.Name == "org.freedesktop.DBus.Error.AccessDenied" {
		return adapter{}, errors.New("access to Bluetooth was refused: " +
			"add your user to the bluetooth group, and log in again")
	}

	reason := errNoAdapter
	for _, object := range slices.Sorted(maps.Keys(objects)) {
		switch objects[object]["org.bluez.Adapter1"]["Powered"].Value() {
		case true:
			a := adapter{bluetooth.NewAdapter(path.Base(string(object))), bus, object}
			if err := a.Enable(); err != nil {
				return adapter{}, fmt.Errorf("%w (%w)", errNoAdapter, err)
			}
			return a, nil
		case false:
			reason = ErrOff
		}
	}
	return adapter{}, reason
}

func (a adapter) connect(ctx context.Context, address bluetooth.Address) (link, error) {
	remote := a.bus.Object(bluez, a.path+"/dev_"+dbus.ObjectPath(strings.ReplaceAll(address.String(), ":", "_")))
	call := func(ctx context.Context, limit time.Duration, method string, args ...any) *dbus.Call {
		ctx, cancel := context.WithTimeout(ctx, limit)
		defer cancel()
		return remote.CallWithContext(ctx, method, 0, args...)
	}
	l := link{
		isUp: func() bool {
			var connected bool
			err := call(ctx, silenceLimit, "org.freedesktop.DBus.Properties.Get", "org.bluez.Device1",
				"Connected").Store(&connected)
			return err == nil && connected
		},
		// This also cancels a connection that is still being made.
		close: func() { call(context.Background(), silenceLimit, "org.bluez.Device1.Disconnect") },
	}

	// The library's Connect can wait for ever, unless it finds the link already up.
	var err error
	if !l.isUp() {
		err = call(ctx, connectLimit, "org.bluez.Device1.Connect").Err
	}
	if err == nil {
		l.Device, err = a.Connect(address, bluetooth.ConnectionParams{})
	}
	if err != nil {
		l.close()
	}
	return l, err
}

// unsubscribe frees the library's goroutine and its D-Bus match, even on a dead link.
func unsubscribe(measurement *bluetooth.DeviceCharacteristic) {
	_ = measurement.EnableNotifications(nil)
}
