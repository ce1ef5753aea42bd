package look

import (
	"context"

	"fyne.io/fyne/v2"

	"github.com/pulse-qr/pulse-qr/internal/feed"
)

// Follow calls show with the feed's value now, and then on Fyne's goroutine as
// it changes, until ctx ends. Values that come faster than they are shown are skipped.
func Follow[T any](ctx context.Context, values *feed.Feed[T], show func(T)) {
	show(values.Get())
	go func() {
		for range values.Watch(ctx) {
			fyne.DoAndWait(func() {
				if ctx.Err() == nil {
					show(values.Get())
				}
			})
		}
	}()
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
