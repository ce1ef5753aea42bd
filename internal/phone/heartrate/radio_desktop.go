//go:build (linux && !android) || windows

package heartrate

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"time"

	"tinygo.org/x/bluetooth"
)

// NewRadio returns this computer's Bluetooth. It touches nothing until it is used.
func NewRadio() Radio { return desktopRadio{} }

// desktopRadio is what BlueZ and Windows share. Each supplies openAdapter, and a
// connect method that works round the library's faults on that system.
type desktopRadio struct{}

// link is a connection to a device.
type link struct {
	bluetooth.Device
	isUp  func() bool
	close func()
}

func (desktopRadio) Scan(ctx context.Context, found func(Strap)) error {
	radio, err := openAdapter(ctx)
	if err != nil {
		return err
	}
	// The name may come in a packet of its own, without the list of services.
	var straps sync.Map
	return radio.scan(ctx, func(seen bluetooth.ScanResult) {
		id := seen.Address.String()
		if _, known := straps.Load(id); known || slices.ContainsFunc(seen.ServiceUUIDs(), isHeartRateService) {
			straps.Store(id, nil)
			found(Strap{Label: seen.LocalName(), ID: id})
		}
	})
}

// isHeartRateService reads only the first half of an advertised UUID, as on
// Windows the library garbles the second. Connecting checks all of it.
func isHeartRateService(uuid bluetooth.UUID) bool {
	got, want := uuid.BytesBigEndian(), bluetooth.ServiceUUIDHeartRate.BytesBigEndian()
	return [8]byte(got[:8]) == [8]byte(want[:8])
}

func (desktopRadio) Listen(ctx context.Context, strap Strap, notified func([]byte)) error {
	radio, err := openAdapter(ctx)
	if err != nil {
		return err
	}
	address, err := radio.find(ctx, strap)
	if err != nil {
		return err
	}
	link, err := radio.connect(ctx, address)
	if err != nil {
		return fmt.Errorf("%w (%w)", ErrUnreachable, err)
	}
	defer link.close()

	services, err := link.DiscoverServices(nil)
	if err != nil {
		return fmt.Errorf("%w (%w)", ErrUnreachable, err)
	}
	i := slices.IndexFunc(services, func(s bluetooth.DeviceService) bool {
		return s.UUID() == bluetooth.ServiceUUIDHeartRate
	})
	if i < 0 {
		return ErrNotAStrap
	}
	wanted := []bluetooth.UUID{bluetooth.CharacteristicUUIDHeartRateMeasurement}
	characteristics, err := services[i].DiscoverCharacteristics(wanted)
	if err != nil {
		return fmt.Errorf("%w (%w)", ErrUnreachable, err)
	}
	measurement := &characteristics[0]
	defer unsubscribe(measurement)
	if err := measurement.EnableNotifications(notified); err != nil {
		return fmt.Errorf("%w (%w)", ErrUnreachable, err)
	}

	for link.isUp() {
		if err := pause(ctx, linkPoll); err != nil {
			return err
		}
	}
	return ErrLost
}

// find waits to hear the strap. Both systems soon forget a device that is not
// paired, and cannot connect to it until it has advertised again.
func (a adapter) find(ctx context.Context, strap Strap) (bluetooth.Address, error) {
	search, stop := context.WithTimeout(ctx, connectLimit)
	defer stop()
	heard := make(chan bluetooth.Address, 1)
	var once sync.Once
	err := a.scan(search, func(seen bluetooth.ScanResult) {
		if seen.Address.String() == strap.ID {
			once.Do(func() { heard <- seen.Address })
			stop()
		}
	})
	switch {
	case len(heard) > 0 && ctx.Err() == nil:
		return <-heard, nil
	case errors.Is(err, context.DeadlineExceeded):
		err = ErrUnreachable
	}
	return bluetooth.Address{}, err
}

// scan gives the library's Scan a context. It always returns an error.
func (a adapter) scan(ctx context.Context, seen func(bluetooth.ScanResult)) error {
	ended := make(chan error, 1)
	go func() {
		ended <- a.Scan(func(_ *bluetooth.Adapter, result bluetooth.ScanResult) {
			if result.AdvertisementPayload != nil {
				seen(result)
			}
		})
	}()
	select {
	case err := <-ended:
		return fmt.Errorf("the search for straps failed: check that Bluetooth is on (%w)", err)
	case <-ctx.Done():
	}
	// A stop is lost on a scan that has yet to start, and unsafe on one that is ending.
	for wait := linkPoll; ; {
		select {
		case <-ended: //nolint:errcheck // it was asked to stop
			return ctx.Err()
		case <-time.After(wait):
			if a.StopScan() == nil {
				wait = 2 * time.Second
			}
		}
	}
}
