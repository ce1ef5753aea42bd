//go:build guest

package devices

import (
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/godbus/dbus/v5"
	"github.com/godbus/dbus/v5/prop"
	"tinygo.org/x/bluetooth"
)

const (
	phoneController = "hci0"
	strapController = "hci1"
	strapName       = "Simulated strap"
)

// The flags of a measurement.
const (
	onSkin         = 0x06
	offSkin        = 0x04
	neverSaysWhich = 0x00
)

// strap is a simulated heart rate sensor on the guest's second controller.
type strap struct {
	sending atomic.Pointer[[]byte]
}

var (
	theStrap   strap
	startStrap sync.Once
)

// wearStrap turns both controllers on, and has the strap send measurement.
func wearStrap(t *testing.T, measurement ...byte) *strap {
	theStrap.send(measurement...)
	power(t, phoneController, true)
	power(t, strapController, true)
	startStrap.Do(func() { theStrap.serve(t) })
	advertise(t)
	return &theStrap
}

func (s *strap) send(measurement ...byte) { s.sending.Store(&measurement) }

func (s *strap) serve(t *testing.T) {
	adapter := bluetooth.NewAdapter(strapController)
	must(t, adapter.Enable())
	var measurement bluetooth.Characteristic
	must(t, adapter.AddService(&bluetooth.Service{
		UUID: bluetooth.ServiceUUIDHeartRate,
		Characteristics: []bluetooth.CharacteristicConfig{{
			Handle: &measurement,
			UUID:   bluetooth.CharacteristicUUIDHeartRateMeasurement,
			Flags:  bluetooth.CharacteristicNotifyPermission,
		}},
	}))
	go func() {
		for range time.Tick(300 * time.Millisecond) {
			_, _ = measurement.Write(*s.sending.Load())
		}
	}()
}

// advertise goes straight to BlueZ, as the library's advertisements take no connections.
func advertise(t *testing.T) {
	const path = dbus.ObjectPath("/strap/advertisement")
	_, err := prop.Export(systemBus(t), path, prop.Map{"org.bluez.LEAdvertisement1": {
		"Type":         {Value: "peripheral"},
		"Discoverable": {Value: true},
		"LocalName":    {Value: strapName},
		"ServiceUUIDs": {Value: []string{"180d"}},
	}})
	must(t, err)
	manager := controller(t, strapController)
	manager.Call("org.bluez.LEAdvertisingManager1.UnregisterAdvertisement", 0, path)
	must(t, manager.Call("org.bluez.LEAdvertisingManager1.RegisterAdvertisement", 0, path, map[string]any{}).Err)
}

func power(t *testing.T, name string, on bool) {
	t.Helper()
	eventually(t, "switching "+name, func() bool {
		return controller(t, name).SetProperty("org.bluez.Adapter1.Powered", dbus.MakeVariant(on)) == nil
	})
}

func controller(t *testing.T, name string) dbus.BusObject {
	return systemBus(t).Object("org.bluez", dbus.ObjectPath("/org/bluez/"+name))
}

func systemBus(t *testing.T) *dbus.Conn {
	bus, err := dbus.SystemBus()
	must(t, err)
	return bus
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// patience is long, as the guest is emulated and its host may be busy.
const patience = 90 * time.Second

func eventually(t *testing.T, what string, done func() bool) {
	t.Helper()
	for start := time.Now(); !done(); time.Sleep(20 * time.Millisecond) {
		if time.Since(start) > patience {
			t.Fatal("gave up on " + what)
		}
	}
}
