package widgets

import (
	"context"
	"sync"

	"fyne.io/fyne/v2"

	"github.com/pulse-qr/pulse-qr/internal/event"
)

// Follow calls show with the feed's value now, and then on Fyne's goroutine as
// it changes, until ctx ends. Values that come faster than they are shown are skipped.
func Follow[T any](ctx context.Context, values *event.Feed[T], show func(T)) {
	show(values.Get())
	go func() {
		shown := make(chan struct{}, 1)
		for range values.Watch(ctx) {
			together(ctx, func() {
				if ctx.Err() == nil {
					show(values.Get())
				}
				shown <- struct{}{}
			})
			select {
			case <-shown:
			case <-ctx.Done():
				return
			}
		}
	}()
}

// due holds the calls that wait for Fyne, by their window's context.
var due = struct {
	sync.Mutex
	calls map[context.Context][]func()
}{calls: map[context.Context][]func(){}}

// together is fyne.Do, but all that is due runs in one turn. Fyne may paint
// between any two of its calls, so with slow graphics each feed would cost a frame.
func together(ctx context.Context, call func()) {
	due.Lock()
	due.calls[ctx] = append(due.calls[ctx], call)
	first := len(due.calls[ctx]) == 1
	due.Unlock()
	if first {
		fyne.Do(func() {
			due.Lock()
			calls := due.calls[ctx]
			delete(due.calls, ctx)
			due.Unlock()
			for _, call := range calls {
				call()
			}
		})
	}
}

// Go runs slow work off Fyne's goroutine, and then done on it. The busy widgets are disabled meanwhile.
func Go(work func() error, done func(error), busy ...fyne.Disableable) {
	for _, b := range busy {
		b.Disable()
	}
	go func() {
		err := work()
		fyne.Do(func() {
			for _, b := range busy {
				b.Enable()
			}
			done(err)
		})
	}()
}
