//go:build js

package browser

import (
	"context"
	"errors"
	"fmt"
	"syscall/js"
)

// Records is an IndexedDB database of byte strings. Nothing is cached, so a loss shows at the next call.
type Records struct {
	// Lost is closed once the browser has cleared the database. Every call then fails.
	Lost     chan struct{}
	database js.Value
}

// OpenRecords opens a database, and makes it if there is none.
func OpenRecords(name string) (*Records, error) {
	r := &Records{Lost: make(chan struct{})}
	lost := js.FuncOf(func(js.Value, []js.Value) any {
		close(r.Lost)
		return nil
	})
	var err error
	r.database, err = Await(context.Background(), host.Call("openRecords", name, lost))
	return r, storageError(err)
}

func storageError(err error) error {
	if failure, ok := errors.AsType[*Error](err); ok && failure.Name == "QuotaExceededError" {
		return errors.New("the browser has no room to store this; free some space on the device")
	} else if ok {
		return fmt.Errorf("the browser's storage failed: %w", err)
	}
	return err
}

// Get returns nil for a key that was never written.
func (r *Records) Get(key string) ([]byte, error) {
	values, err := r.GetAll([]string{key})
	if err != nil {
		return nil, err
	}
	return values[0], nil
}

// GetAll reads several keys in one transaction.
func (r *Records) GetAll(keys []string) ([][]byte, error) {
	list := make([]any, len(keys))
	for i, key := range keys {
		list[i] = key
	}
	found, err := Await(context.Background(), r.database.Call("getAll", list))
	if err != nil {
		return nil, storageError(err)
	}
	values := make([][]byte, len(keys))
	for i := range values {
		values[i] = ToBytes(found.Index(i))
	}
	return values, nil
}

// CompareAndSwap makes all the writes or none, if key still holds old. It returns true only once they are durable.
func (r *Records) CompareAndSwap(key string, old []byte, writes map[string][]byte) (bool, error) {
	var list []any
	for name, value := range writes {
		list = append(list, []any{name, ToArray(value)})
	}
	swapped, err := Await(context.Background(), r.database.Call("compareAndSwap", key, ToArray(old), list))
	return err == nil && swapped.Bool(), storageError(err)
}
