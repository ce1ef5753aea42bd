package camera

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"image"
	"sync"
	"sync/atomic"
	"time"
)

// This file is what Android's and iOS's cameras share.

const (
	filmingTick  = 250 * time.Millisecond
	ticksToStall = 20
)

var (
	errNoLens   = fmt.Errorf("%w on that side of the phone: try the other side", ErrMissing)
	errOtherApp = fmt.Errorf("%w: close the other app", ErrBusy)
	errNoFrames = errors.New("the camera sends no picture: close other apps that use it, or restart the phone")
)

func phoneDevices() []Device {
	return []Device{{ID: Back, Name: "Back camera"}, {ID: Front, Name: "Front camera"}}
}

// phoneCamera runs its driver on a goroutine, as opening it may wait for the owner's permission.
type phoneCamera struct {
	*mailbox
	stop     context.CancelFunc
	released chan struct{}
}

// openPhone runs film, which returns, with the device released, once ctx ends or the camera fails.
func openPhone(id string, film func(ctx context.Context, side string, frames *mailbox) error) (Source, error) {
	side := cmp.Or(id, Back)
	if side != Back && side != Front {
		return nil, fmt.Errorf("%w with the id %q: use %q or %q", ErrMissing, id, Back, Front)
	}
	ctx, stop := context.WithCancel(context.Background())
	c := &phoneCamera{newMailbox(), stop, make(chan struct{})}
	go func() {
		defer close(c.released)
		c.fail(film(ctx, side, c.mailbox))
	}()
	return c, nil
}

// Close returns once the device is free, since most phones run one camera at a time.
func (c *phoneCamera) Close() error {
	c.fail(errClosed)
	c.stop()
	<-c.released
	return nil
}

// filming is one run of a device. Native callbacks find it by its number, so one
// that comes late finds nothing.
type filming struct {
	number  uintptr
	frames  *mailbox
	turns   atomic.Int32 // clockwise quarter turns that make a frame upright
	arrived atomic.Bool
	failed  chan error
}

var filmings = struct {
	sync.RWMutex
	last    uintptr
	running map[uintptr]*filming
}{running: map[uintptr]*filming{}}

func beginFilming(frames *mailbox) *filming {
	filmings.Lock()
	defer filmings.Unlock()
	filmings.last++
	c := &filming{number: filmings.last, frames: frames, failed: make(chan error, 1)}
	filmings.running[c.number] = c
	return c
}

// end waits for callbacks under way, after which what they use may be freed.
func (c *filming) end() {
	filmings.Lock()
	defer filmings.Unlock()
	delete(filmings.running, c.number)
}

func withFilming(number uintptr, use func(*filming)) {
	filmings.RLock()
	defer filmings.RUnlock()
	if c := filmings.running[number]; c != nil {
		use(c)
	}
}

// deliver copies a Y plane, upright.
func (c *filming) deliver(plane []byte, width, height, rowStride int) {
	turns := int(c.turns.Load())
	if turns%2 == 1 {
		width, height = height, width
	}
	c.frames.put(width, height, func(frame *image.Gray) bool {
		whole := turnLuma(frame, plane, rowStride, turns)
		if whole {
			c.arrived.Store(true)
		}
		return whole
	})
}

func (c *filming) abort(err error) {
	select {
	case c.failed <- err:
	default:
	}
}

// watch calls check at every tick, until ctx ends or the device fails or falls silent.
func (c *filming) watch(ctx context.Context, ticks <-chan time.Time, check func() error) error {
	for silent := 0; silent < ticksToStall; silent++ {
		select {
		case <-ctx.Done():
			return ctx.Err()
		case err := <-c.failed:
			return err
		case <-ticks:
		}
		if err := check(); err != nil {
			return err
		}
		if c.arrived.Swap(false) {
			silent = -1
		}
	}
	return errNoFrames
}
