//go:build guest

package devices

import (
	"strings"
	"testing"
	"time"

	"github.com/godbus/dbus/v5"

	"github.com/pulse-qr/pulse-qr/internal/phone/heartrate"
	"github.com/pulse-qr/pulse-qr/internal/platform/uptime"
)

func TestGuestMonitorFollowsAStrap(t *testing.T) {
	strap := wearStrap(t, onSkin, 72)
	monitor := heartrate.NewMonitor(heartrate.NewRadio(), uptime.Now, func() {})
	defer monitor.Pause()
	// await waits for a state whose message has words, and checks its reading. A bpm of 0 means none.
	await := func(state heartrate.State, words string, bpm int) {
		t.Helper()
		start, last := time.Now(), ""
		eventually(t, words, func() bool {
			status := monitor.Status()
			if status.Message != last {
				last = status.Message
				t.Logf("%5d ms: %s", time.Since(start).Milliseconds(), last)
			}
			return status.State == state && strings.Contains(status.Message, words)
		})
		if got, ok := monitor.Latest(); ok != (bpm != 0) || got.BPM != bpm || got.Contact != (state == heartrate.Live) {
			t.Fatalf("%s: the reading is %+v, %v", words, got, ok)
		}
	}

	monitor.Search()
	eventually(t, "finding the strap", func() bool {
		found := monitor.Status().Straps
		return len(found) == 1 && found[0].Label == strapName
	})
	monitor.Use(monitor.Status().Straps[0])
	await(heartrate.Live, "skin contact", 72)

	strap.send(offSkin, 73)
	await(heartrate.NoContact, "no skin contact", 73)
	strap.send(neverSaysWhich, 74)
	await(heartrate.ContactUnsupported, "does not report skin contact", 74)
	strap.send(onSkin, 75, 0)
	await(heartrate.Unavailable, "not valid", 0)
	strap.send(onSkin|0x11, 0x2c, 0x01, 0x00, 0x04) // 16 bits, and an RR interval
	await(heartrate.Live, "skin contact", 300)

	monitor.Pause()
	eventually(t, "disconnecting", func() bool { return !strapIsConnected(t) })
	wearStrap(t, onSkin, 76)
	monitor.Resume()
	await(heartrate.Live, "skin contact", 76)

	power(t, strapController, false)
	await(heartrate.Unavailable, "was lost", 0)
	power(t, phoneController, false)
	await(heartrate.Unavailable, "radio is off", 0)
	wearStrap(t, onSkin, 77)
	await(heartrate.Live, "skin contact", 77)
}

func strapIsConnected(t *testing.T) bool {
	var objects map[dbus.ObjectPath]map[string]map[string]dbus.Variant
	root := systemBus(t).Object("org.bluez", "/")
	must(t, root.Call("org.freedesktop.DBus.ObjectManager.GetManagedObjects", 0).Store(&objects))
	for _, object := range objects {
		if object["org.bluez.Device1"]["Connected"].Value() == true {
			return true
		}
	}
	return false
}
