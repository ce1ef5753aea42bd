//go:build cgo

package heartrate

import (
	"cmp"
	"context"
	"runtime"
	"sync"
	"sync/atomic"
	"time"

	// The CoreBluetooth binding under tinygo.org/x/bluetooth. That package opens
	// Bluetooth when it is imported, so every command would ask for permission.
	"github.com/tinygo-org/cbgo"
)

var (
	heartRateService     = []cbgo.UUID{cbgo.UUID16(0x180d)}
	heartRateMeasurement = []cbgo.UUID{cbgo.UUID16(0x2a37)}
)

// NewRadio returns CoreBluetooth, on macOS and iOS. The system asks for permission
// when it is first used.
func NewRadio() Radio { return coreBluetooth{} }

type coreBluetooth struct{}

// central is made once: the binding never frees a manager.
var central = sync.OnceValue(func() cbgo.CentralManager { return cbgo.NewCentralManager(nil) })

// ready waits while CoreBluetooth starts, which includes asking for permission.
func ready(ctx context.Context) error {
	for {
		switch central().State() {
		case cbgo.ManagerStatePoweredOn:
			return nil
		case cbgo.ManagerStatePoweredOff:
			return ErrOff
		case cbgo.ManagerStateUnauthorized:
			return ErrRefused
		case cbgo.ManagerStateUnsupported:
			return errNoAdapter
		}
		if err := pause(ctx, linkPoll); err != nil {
			return err
		}
	}
}

// attend waits, while a delegate handles events, until ctx ends, the radio stops,
// or check fails.
func attend(ctx context.Context, check func() error) error {
	for central().State() == cbgo.ManagerStatePoweredOn {
		if err := check(); err != nil {
			return err
		}
		if err := pause(ctx, linkPoll); err != nil {
			return err
		}
	}
	return cmp.Or(ready(ctx), ErrLost)
}

type discovery struct {
	cbgo.CentralManagerDelegateBase
	found func(Strap)
}

func (d *discovery) DidDiscoverPeripheral(_ cbgo.CentralManager, p cbgo.Peripheral, advertised cbgo.AdvFields, _ int) {
	d.found(Strap{Label: cmp.Or(advertised.LocalName, p.Name()), ID: p.Identifier().String()})
}

func (coreBluetooth) Scan(ctx context.Context, found func(Strap)) error {
	if err := ready(ctx); err != nil {
		return err
	}
	// A strap that another app on this device is using no longer advertises.
	for _, p := range central().RetrieveConnectedPeripheralsWithServices(heartRateService) {
		found(Strap{Label: p.Name(), ID: p.Identifier().String()})
	}
	central().SetDelegate(&discovery{found: found})
	central().Scan(heartRateService, nil)
	defer central().StopScan()
	return attend(ctx, func() error { return nil })
}

// subscription takes one strap from connected to notifying. Its methods run on
// CoreBluetooth's queue, while their arguments are alive.
type subscription struct {
	cbgo.CentralManagerDelegateBase
	cbgo.PeripheralDelegateBase
	id         string
	notified   func([]byte)
	subscribed atomic.Bool
	failure    atomic.Pointer[error]
}

func (s *subscription) fail(err error) { s.failure.CompareAndSwap(nil, &err) }

func (s *subscription) DidConnectPeripheral(_ cbgo.CentralManager, p cbgo.Peripheral) {
	if p.Identifier().String() == s.id {
		p.SetDelegate(s)
		p.DiscoverServices(heartRateService)
	}
}

func (s *subscription) DidDiscoverServices(p cbgo.Peripheral, err error) {
	for _, service := range p.Services() {
		if isUUID(service.UUID(), heartRateService[0]) {
			p.DiscoverCharacteristics(heartRateMeasurement, service)
			return
		}
	}
	s.failToFind(err)
}

func (s *subscription) DidDiscoverCharacteristics(p cbgo.Peripheral, service cbgo.Service, err error) {
	for _, characteristic := range service.Characteristics() {
		if isUUID(characteristic.UUID(), heartRateMeasurement[0]) {
			p.SetNotify(true, characteristic)
			return
		}
	}
	s.failToFind(err)
}

func (s *subscription) failToFind(err error) {
	if err != nil {
		s.fail(ErrUnreachable)
	}
	s.fail(ErrNotAStrap)
}

func (s *subscription) DidUpdateNotificationState(_ cbgo.Peripheral, _ cbgo.Characteristic, err error) {
	if err != nil {
		s.fail(ErrUnreachable)
	}
	s.subscribed.Store(err == nil)
}

func (s *subscription) DidUpdateValueForCharacteristic(
	_ cbgo.Peripheral, characteristic cbgo.Characteristic, err error,
) {
	if err != nil {
		s.notified(nil) // the value held is the one before, so this counts as invalid
		return
	}
	s.notified(characteristic.Value())
}

// isUUID compares with a 16-bit UUID, which the binding reports widened to 128.
func isUUID(got, short cbgo.UUID) bool {
	return got.String() == cbgo.MustParseUUID(short.String()).String()
}

func (coreBluetooth) Listen(ctx context.Context, strap Strap, notified func([]byte)) error {
	if err := ready(ctx); err != nil {
		return err
	}
	// The binding leaves the strap in this thread's autorelease pool, which drains only if the thread ends.
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	id, err := cbgo.ParseUUID(strap.ID)
	if err != nil {
		return ErrUnreachable
	}
	known := central().RetrievePeripheralsWithIdentifiers([]cbgo.UUID{id})
	if len(known) == 0 {
		return ErrUnreachable
	}
	p, s := known[0], &subscription{id: strap.ID, notified: notified}
	central().SetDelegate(s)
	// No options: the default ones would show a system alert for each heartbeat.
	central().Connect(p, &cbgo.CentralManagerConnectOpts{})
	defer central().CancelConnect(p)

	started := time.Now() // CoreBluetooth itself would try for ever
	return attend(ctx, func() error {
		switch failure := s.failure.Load(); {
		case failure != nil:
			return *failure
		case s.subscribed.Load() && p.State() != cbgo.PeripheralStateConnected:
			return ErrLost
		case !s.subscribed.Load() && time.Since(started) > connectLimit:
			return ErrUnreachable
		}
		return nil
	})
}
