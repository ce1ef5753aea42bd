package camera

import (
	"context"
	"errors"
	"image"
	"sync"
	"sync/atomic"
	"time"
)

// errClosed ends a source after Close.
var errClosed = errors.New("the camera is closed")

// mailbox hands the newest frame from a driver's thread to Next. A frame that
// nobody took is overwritten, so the reader never works through a backlog. Its
// three buffers go round without allocating. Embed it to get a Source's Next.
type mailbox struct {
	filling  *image.Gray  // used only by the writer
	lastPut  time.Time    // used only by the writer
	interval atomic.Int64 // the least time between frames

	mu      sync.Mutex
	newest  *image.Gray
	taken   *image.Gray // used only by the reader, until its next call
	unread  bool
	err     error
	arrived bell
}

func newMailbox() *mailbox { return &mailbox{arrived: newBell()} }

// Pace implements [Pace].
func (m *mailbox) Pace(interval time.Duration) { m.interval.Store(int64(interval)) }

// put publishes a frame that fill draws, unless fill reports false. Calls must not overlap.
func (m *mailbox) put(width, height int, fill func(*image.Gray) bool) {
	if time.Since(m.lastPut) < time.Duration(m.interval.Load()) {
		return
	}
	if bounds := image.Rect(0, 0, width, height); m.filling == nil || m.filling.Rect != bounds {
		m.filling = image.NewGray(bounds)
	}
	if !fill(m.filling) {
		return
	}
	m.lastPut = time.Now()
	m.mu.Lock()
	m.filling, m.newest, m.unread = m.newest, m.filling, true
	m.mu.Unlock()
	m.arrived.ring()
}

// fail ends the source, and wakes a waiting Next. The first error stands.
func (m *mailbox) fail(err error) {
	m.mu.Lock()
	if m.err == nil {
		m.err = err
	}
	m.mu.Unlock()
	m.arrived.ring()
}

func (m *mailbox) Next(ctx context.Context) (*image.Gray, error) {
	return m.arrived.await(ctx, m.take)
}

func (m *mailbox) take() (*image.Gray, error) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.err != nil || !m.unread {
		return nil, m.err
	}
	m.taken, m.newest, m.unread = m.newest, m.taken, false
	return m.taken, nil
}

// bell wakes one waiter, and never blocks whoever rings it.
type bell chan struct{}

func newBell() bell { return make(bell, 1) }

func (b bell) ring() {
	select {
	case b <- struct{}{}:
	default:
	}
}

// await calls take now and after each ring of the bell, until take returns a frame or an error.
func (b bell) await(ctx context.Context, take func() (*image.Gray, error)) (*image.Gray, error) {
	for ctx.Err() == nil {
		if frame, err := take(); frame != nil || err != nil {
			return frame, err
		}
		select {
		case <-b:
		case <-ctx.Done():
		}
	}
	return nil, ctx.Err()
}
