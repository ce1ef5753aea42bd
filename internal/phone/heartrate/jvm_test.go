//go:build jvm

package heartrate

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/pulse-qr/pulse-qr/internal/platform/android/androidtest"
)

var simulatedStrap = Strap{Label: "Strap 💓", ID: "C0:00:00:00:00:01"}

// permittedPhone needs no prompt, which a process shows only once.
func permittedPhone(t *testing.T, level int) androidtest.Phone {
	phone := androidtest.Start(t, level)
	scanQuota = new(quota)
	for _, name := range []string{"BLUETOOTH_SCAN", "BLUETOOTH_CONNECT", "ACCESS_FINE_LOCATION"} {
		phone.Set("android.permission."+name, "granted")
	}
	return phone
}

func TestAndroidScan(t *testing.T) {
	phone := permittedPhone(t, 35)
	ctx, cancel := context.WithCancel(t.Context())
	found, outcome := make(chan Strap, 1), make(chan error)
	go func() { outcome <- androidRadio{}.Scan(ctx, func(s Strap) { found <- s }) }()
	phone.Await("scanning", "0000180d-0000-1000-8000-00805f9b34fb")
	if got := <-found; got != simulatedStrap {
		t.Errorf("found %v", got)
	}
	cancel()
	if err := <-outcome; !errors.Is(err, context.Canceled) || phone.Get("scanning") != "no" {
		t.Errorf("got %v, scanning %s", err, phone.Get("scanning"))
	}
}

func TestAndroidFindsAStrapThatAnotherAppHolds(t *testing.T) {
	phone := permittedPhone(t, 35)
	phone.Set("strap", "held")
	search, end := context.WithCancel(t.Context())
	var found Strap
	err := androidRadio{}.Scan(search, func(s Strap) {
		found = s
		end()
	})
	if found != simulatedStrap {
		t.Fatalf("found %v: %v", found, err)
	}
	outcome := make(chan error)
	go func() { outcome <- androidRadio{}.Listen(t.Context(), found, func([]byte) {}) }()
	phone.Await("written", "0100")
	phone.Set("strap", "gone")
	if err := <-outcome; !errors.Is(err, ErrLost) {
		t.Error(err)
	}
}

func TestAndroidNeverStartsASixthScanIn30Seconds(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var q quota
		var starts []time.Time
		for i := range 17 {
			if err := q.await(t.Context()); err != nil {
				t.Fatal(err)
			}
			q.spend()
			starts = append(starts, time.Now())
			if i < 5 && !starts[i].Equal(starts[0]) || i >= 5 && starts[i].Sub(starts[i-5]) <= 30*time.Second {
				t.Fatalf("scans started at %v", starts)
			}
		}
	})
}

func TestAndroidListensUntilTheLinkEnds(t *testing.T) {
	for _, c := range []struct {
		level       int
		fact, value string
		want        error
	}{{26, "strap", "gone", ErrLost}, {35, "strap", "gone", ErrLost}, {31, "radio", "off", ErrOff}} {
		t.Run(fmt.Sprint(c.level, " ", c.fact), func(t *testing.T) {
			phone := permittedPhone(t, c.level)
			notified, outcome := make(chan []byte, 1), make(chan error)
			go func() {
				outcome <- androidRadio{}.Listen(t.Context(), simulatedStrap, func(data []byte) { notified <- data })
			}()
			phone.Await("written", "0100")
			phone.Set("notify", "0648")
			if got := <-notified; !bytes.Equal(got, []byte{6, 72}) || phone.Get("scanning") != "no" {
				t.Errorf("notified %x, scanning %s", got, phone.Get("scanning"))
			}
			phone.Set(c.fact, c.value)
			if err := <-outcome; !errors.Is(err, c.want) || phone.Get("link") != "closed" {
				t.Errorf("got %v, link %s", err, phone.Get("link"))
			}
		})
	}
}

func TestAndroidSaysWhyItCannotListen(t *testing.T) {
	for _, c := range []struct {
		level             int
		fact, value, want string
	}{
		{35, "radio", "off", ErrOff.Error()},
		{35, "radio", "none", errNoBluetooth.Error()},
		{30, "location", "off", errLocationOff.Error()},
		{35, "scanner", "broken", "code 2"},
		{35, "strap", "mute", ErrUnreachable.Error()},
		{35, "strap", "thermometer", ErrNotAStrap.Error()},
		{35, "answer", "no", "called Nearby devices"},
		{30, "answer", "no", "called Location"},
	} {
		t.Run(fmt.Sprint(c.level, " ", c.fact, " ", c.value), func(t *testing.T) {
			phone := permittedPhone(t, c.level)
			phone.Set(c.fact, c.value)
			if c.fact == "answer" {
				phone.Set("android.permission.BLUETOOTH_SCAN", "")
				phone.Set("android.permission.ACCESS_FINE_LOCATION", "")
			}
			err := androidRadio{}.Listen(t.Context(), simulatedStrap, func([]byte) { t.Error("notified") })
			if err == nil || !strings.Contains(err.Error(), c.want) || phone.Get("link") == "open" {
				t.Errorf("got %v, link %s", err, phone.Get("link"))
			}
		})
	}
}
