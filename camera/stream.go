//go:build (linux && !android) || (cgo && windows) || (cgo && darwin && !ios)

package camera

import (
	"context"
	"fmt"
	"time"
)

// stallLimit is how long a camera may go without a usable frame.
const stallLimit = 5 * time.Second

// stream is a desktop camera whose driver is read on a goroutine of its own.
type stream struct {
	*mailbox
	stop context.CancelFunc
	done chan struct{}
}

// startStream runs capture, which fills the mailbox until its context ends and
// lets go of the device before it returns.
func startStream(capture func(context.Context, *mailbox) error) Source {
	ctx, stop := context.WithCancel(context.Background())
	s := &stream{mailbox: newMailbox(), stop: stop, done: make(chan struct{})}
	go func() {
		defer close(s.done)
		s.fail(capture(ctx, s.mailbox))
	}()
	return s
}

// Close returns once the device is free for the next program.
func (s *stream) Close() error {
	s.fail(errClosed)
	s.stop()
	<-s.done
	return nil
}

// pump calls read, which waits a short while for one frame, until it fails, ctx
// ends, or frames stop coming. Only Linux reports a busy or unplugged camera
// outright: elsewhere it just goes quiet.
func pump(ctx context.Context, box *mailbox, read func() error) error {
	started := time.Now()
	for ctx.Err() == nil {
		if err := read(); err != nil {
			return err
		}
		switch {
		case box.lastPut.IsZero() && time.Since(started) > stallLimit:
			return fmt.Errorf("%w, or it is switched off: close that program, and check the camera's privacy switch",
				ErrBusy)
		case !box.lastPut.IsZero() && time.Since(box.lastPut) > stallLimit:
			return fmt.Errorf("%w, or has stopped: plug it in again", ErrUnplugged)
		}
	}
	return errClosed
}

func errNoSuchCamera(id string) error {
	if id == "" {
		return fmt.Errorf("%w: plug one in", ErrMissing)
	}
	return fmt.Errorf("%w at %q: plug it in, or choose another", ErrMissing, id)
}
