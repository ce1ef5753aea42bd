//go:build android || jvm

package heartrate

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/pulse-qr/pulse-qr/internal/platform/android"
)

const (
	androidService = 0x180d
	android12      = 31
)

var (
	errNoBluetooth = errors.New("this phone has no Bluetooth")
	errLocationOff = errors.New("this version of Android finds straps only while Location is on: turn it on")
)

// androidRadio uses Android's own GATT API.
type androidRadio struct{}

func (androidRadio) Scan(ctx context.Context, found func(Strap)) error {
	if err := requireBluetooth(ctx); err != nil {
		return err
	}
	held, err := connectedDevices()
	if err != nil {
		return err
	}
	for _, device := range held {
		found(device)
	}
	if err := scanQuota.await(ctx); err != nil {
		return err
	}
	failed := make(chan int, 1)
	listener, stop := android.Listen(func(env *android.Env, event android.Event) {
		if event.Name == "failed" {
			android.Offer(failed, event.Status)
		} else if strap := advertisedStrap(env, event.Payload); strap.ID != "" {
			found(strap)
		}
	})
	defer stop()

	var scanner, relay android.Object
	// Stopping fails only if the radio is off, which ends the scan too.
	defer android.Do(func(env *android.Env) { //nolint:errcheck // see above
		defer env.Release(scanner)
		defer env.Release(relay)
		env.Call(scanner, "stopScan(Landroid/bluetooth/le/ScanCallback;)V", relay)
	})
	err = android.Do(func(env *android.Env) {
		checkLocation(env)
		scanner = env.Keep(env.Call(enabledAdapter(env),
			"getBluetoothLeScanner()Landroid/bluetooth/le/BluetoothLeScanner;"))
		relay = env.Keep(env.NewRelay("ScanRelay", listener))
		env.Call(scanner,
			"startScan(Ljava/util/List;Landroid/bluetooth/le/ScanSettings;Landroid/bluetooth/le/ScanCallback;)V",
			strapsOnly(env), lowLatency(env), relay)
	})
	if err == nil {
		scanQuota.spend()
	}
	for err == nil {
		select {
		case <-ctx.Done():
			return ctx.Err()
		case code := <-failed:
			return fmt.Errorf("the search for straps failed with Android's code %d: turn Bluetooth off and on", code)
		case <-time.After(time.Second): // a scan is not told when the radio goes off
			err = checkRadio()
		}
	}
	return err
}

// connectedDevices lists what this phone is linked to already. A strap that another app holds does not
// advertise, but Android shares its link. Only connecting shows which of them are straps.
func connectedDevices() (devices []Strap, err error) {
	const profileGATT = 7
	err = android.Do(func(env *android.Env) {
		enabledAdapter(env)
		list := env.Call(env.Service("bluetooth"), "getConnectedDevices(I)Ljava/util/List;", profileGATT)
		for i := range env.Call(list, "size()I").Int() {
			device := env.Call(list, "get(I)Ljava/lang/Object;", i)
			devices = append(devices, Strap{
				ID:    env.String(env.Call(device, "getAddress()Ljava/lang/String;")),
				Label: env.String(env.Call(device, "getName()Ljava/lang/String;")),
			})
		}
	})
	return devices, err
}

func requireBluetooth(ctx context.Context) error {
	var level int
	if err := android.Do(func(env *android.Env) { level = env.Level() }); err != nil {
		return err
	}
	name, permissions := "Location", []string{"android.permission.ACCESS_FINE_LOCATION"}
	if level >= android12 {
		name = "Nearby devices"
		permissions = []string{"android.permission.BLUETOOTH_SCAN", "android.permission.BLUETOOTH_CONNECT"}
	}
	err := android.Require(ctx, permissions...)
	if errors.Is(err, android.ErrDenied) {
		return fmt.Errorf("%w, where the permission is called %s", ErrRefused, name)
	}
	return err
}

// checkLocation reports that Location is off where Android needs it, since a scan would silently find nothing.
func checkLocation(env *android.Env) {
	if env.Level() >= android12 {
		return
	}
	const off = 0
	resolver := env.Call(env.Activity(), "getContentResolver()Landroid/content/ContentResolver;")
	mode := env.Static("android.provider.Settings$Secure",
		"getInt(Landroid/content/ContentResolver;Ljava/lang/String;I)I", resolver, "location_mode", off)
	if mode.Int() == off {
		env.Fail(errLocationOff)
	}
}

func checkRadio() error {
	return android.Do(func(env *android.Env) { enabledAdapter(env) })
}

func enabledAdapter(env *android.Env) android.Object {
	var adapter android.Object
	if manager := env.Service("bluetooth"); manager != android.Null {
		adapter = env.Call(manager, "getAdapter()Landroid/bluetooth/BluetoothAdapter;")
	}
	if adapter == android.Null {
		env.Fail(errNoBluetooth)
	}
	if !env.Call(adapter, "isEnabled()Z").Bool() {
		env.Fail(ErrOff)
	}
	return adapter
}

func strapsOnly(env *android.Env) (filters android.Object) {
	builder := env.New("android.bluetooth.le.ScanFilter$Builder", "()V")
	service := env.New("android.os.ParcelUuid", "(Ljava/util/UUID;)V", javaUUID(env, androidService))
	env.Call(builder, "setServiceUuid(Landroid/os/ParcelUuid;)Landroid/bluetooth/le/ScanFilter$Builder;", service)
	filter := env.Call(builder, "build()Landroid/bluetooth/le/ScanFilter;")
	return env.Static("java.util.Collections", "singletonList(Ljava/lang/Object;)Ljava/util/List;", filter)
}

func lowLatency(env *android.Env) (settings android.Object) {
	const scanModeLowLatency = 2
	builder := env.New("android.bluetooth.le.ScanSettings$Builder", "()V")
	env.Call(builder, "setScanMode(I)Landroid/bluetooth/le/ScanSettings$Builder;", scanModeLowLatency)
	return env.Call(builder, "build()Landroid/bluetooth/le/ScanSettings;")
}

func advertisedStrap(env *android.Env, result android.Object) (strap Strap) {
	device := env.Call(result, "getDevice()Landroid/bluetooth/BluetoothDevice;")
	strap.ID = env.String(env.Call(device, "getAddress()Ljava/lang/String;"))
	if record := env.Call(result, "getScanRecord()Landroid/bluetooth/le/ScanRecord;"); record != android.Null {
		strap.Label = env.String(env.Call(record, "getDeviceName()Ljava/lang/String;"))
	}
	return strap
}

func javaUUID(env *android.Env, short uint16) android.Object {
	return env.Static("java.util.UUID", "fromString(Ljava/lang/String;)Ljava/util/UUID;",
		fmt.Sprintf("0000%04x-0000-1000-8000-00805f9b34fb", short))
}
