package event

import (
	"context"
	"iter"
	"sync"
)

// Feed hands the latest of a changing value to any number of watchers. A slow
// watcher skips values; it never holds up the writer. The zero Feed is ready.
type Feed[T any] struct {
	mu      sync.Mutex
	value   T
	changed chan struct{}
}

// Set publishes value, which must not be changed afterwards.
func (f *Feed[T]) Set(value T) {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.value = value
	if f.changed != nil {
		close(f.changed)
		f.changed = nil
	}
}

// Get returns the latest value.
func (f *Feed[T]) Get() T {
	f.mu.Lock()
	defer f.mu.Unlock()
	return f.value
}

// Watch yields the current value, then the latest after each Set, until ctx ends.
func (f *Feed[T]) Watch(ctx context.Context) iter.Seq[T] {
	return func(yield func(T) bool) {
		for {
			value, changed := f.subscribe()
			if !yield(value) {
				return
			}
			select {
			case <-changed:
			case <-ctx.Done():
				return
			}
		}
	}
}

func (f *Feed[T]) subscribe() (T, <-chan struct{}) {
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.changed == nil {
		f.changed = make(chan struct{})
	}
	return f.value, f.changed
}
