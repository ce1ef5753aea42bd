//go:build android || jvm

package heartrate

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"sync/atomic"
	"time"

	"github.com/pulse-qr/pulse-qr/internal/platform/android"
)

const (
	androidMeasurement  = 0x2a37
	androidClientConfig = 0x2902
	androidPatience     = 15 * time.Second

	transportLE    = 2
	gattSuccess    = 0
	stateConnected = 2
)

func (r androidRadio) Listen(ctx context.Context, strap Strap, notified func(data []byte)) error {
	if err := r.find(ctx, strap); err != nil {
		return err
	}
	steps := make(chan android.Event, 16)
	listener, stop := android.Listen(func(env *android.Env, event android.Event) {
		if event.Name == "notified" {
			notified(env.Bytes(event.Payload))
		} else {
			android.Offer(steps, event)
		}
	})
	defer stop()

	var gatt android.Object
	err := android.Do(func(env *android.Env) {
		device := env.Call(enabledAdapter(env),
			"getRemoteDevice(Ljava/lang/String;)Landroid/bluetooth/BluetoothDevice;", strap.ID)
		gatt = env.Keep(env.Call(device, "connectGatt(Landroid/content/Context;Z"+
			"Landroid/bluetooth/BluetoothGattCallback;I)Landroid/bluetooth/BluetoothGatt;",
			env.Activity(), false, env.NewRelay("GattRelay", listener), transportLE))
	})
	if gatt == android.Null {
		return cmp.Or(err, ErrUnreachable)
	}
	defer android.Do(func(env *android.Env) { //nolint:errcheck // nothing more can be done for the link
		defer env.Release(gatt)
		env.Call(gatt, "disconnect()V")
		env.Call(gatt, "close()V")
	})
	return followLink(ctx, gatt, steps)
}

// find waits for the strap to advertise, unless it is linked already. Android cannot connect to a random
// address, which most straps have, unless it has lately seen it in a scan.
func (r androidRadio) find(ctx context.Context, strap Strap) error {
	if err := requireBluetooth(ctx); err != nil { // the prompt is not timed
		return err
	}
	held, err := connectedDevices()
	if err != nil || slices.ContainsFunc(held, func(s Strap) bool { return s.ID == strap.ID }) {
		return err
	}
	if err := scanQuota.await(ctx); err != nil { // nor is this wait
		return err
	}
	search, end := context.WithTimeout(ctx, androidPatience)
	defer end()
	var seen atomic.Bool
	err = r.Scan(search, func(nearby Strap) {
		if nearby.ID == strap.ID {
			seen.Store(true)
			end()
		}
	})
	switch {
	case ctx.Err() != nil || seen.Load():
		return ctx.Err()
	case errors.Is(err, context.DeadlineExceeded):
		return ErrUnreachable
	}
	return err
}

// followLink answers each step of a connection with the next, until the link ends.
func followLink(ctx context.Context, gatt android.Object, steps <-chan android.Event) (err error) {
	broken, tooSlow := ErrUnreachable, time.After(androidPatience)
	for err == nil {
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-tooSlow:
			return ErrUnreachable
		case <-time.After(time.Second): // not every phone reports that its radio went off
			err = checkRadio()
		case step := <-steps:
			switch {
			case step.Status != gattSuccess, step.Name == "connection" && step.State != stateConnected:
				return broken
			case step.Name == "connection":
				err = android.Do(func(env *android.Env) { started(env, env.Call(gatt, "discoverServices()Z")) })
			case step.Name == "services":
				err = android.Do(func(env *android.Env) { enableNotifications(env, gatt) })
			case step.Name == "subscribed":
				broken, tooSlow = ErrLost, nil
			}
		}
	}
	return err
}

// enableNotifications makes the only write: the descriptor that asks for measurements.
func enableNotifications(env *android.Env, gatt android.Object) {
	const gattType = "Landroid/bluetooth/BluetoothGatt"
	child := func(parent android.Object, kind string, uuid uint16) android.Object {
		found := env.Call(parent, "get"+kind+"(Ljava/util/UUID;)"+gattType+kind+";", javaUUID(env, uuid))
		if found == android.Null {
			env.Fail(ErrNotAStrap)
		}
		return found
	}
	measurement := child(child(gatt, "Service", androidService), "Characteristic", androidMeasurement)
	config := child(measurement, "Descriptor", androidClientConfig)
	started(env, env.Call(gatt, "setCharacteristicNotification("+gattType+"Characteristic;Z)Z", measurement, true))
	started(env, env.Call(config, "setValue([B)Z", []byte{1, 0}))
	started(env, env.Call(gatt, "writeDescriptor("+gattType+"Descriptor;)Z", config))
}

func started(env *android.Env, accepted android.Object) {
	if !accepted.Bool() {
		env.Fail(ErrUnreachable)
	}
}
