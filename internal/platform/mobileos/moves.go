package mobileos

import (
	"context"
	"sync"

	"github.com/pulse-qr/pulse-qr/internal/event"
)

// Moves are what the system does to the app.
type Moves struct {
	// Covered means that something lies on top: a prompt, a call or the app switcher.
	Covered func()
	// Left means that the app is off the screen, or that the screen is off.
	Left func()
	// Returned means that it is in front, which is also told at the start.
	Returned func()
}

// Follow tells of the app's moves until ctx ends. They come from the system, because Fyne misses
// some on Android, and on iOS may tell of leaving only on return. A desktop has none: its window
// loses the focus to the very terminal that asks.
func Follow(ctx context.Context, to Moves) {
	var told whereabouts
	for now := range tracked.Watch(ctx) {
		switch {
		case now.departures != told.departures:
			to.Left()
			told.front = false
		case told.front && !now.front:
			to.Covered()
		}
		if now.front && !told.front {
			to.Returned()
		}
		told = now
	}
}

// whereabouts counts departures, so that a watcher which skips values misses none.
type whereabouts struct {
	front      bool
	departures int
}

var (
	tracked  event.Feed[whereabouts]
	tracking sync.Mutex
)

// moved never blocks for long, so the system's UI thread may call it.
func moved(front, left bool) {
	tracking.Lock()
	defer tracking.Unlock()
	now := tracked.Get()
	now.front = front
	if left {
		now.departures++
	}
	tracked.Set(now)
}
