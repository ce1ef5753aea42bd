package memstore

import (
	"bytes"
	"errors"
	"maps"
	"slices"
	"sync"

	"github.com/go-json-experiment/json"

	"github.com/pulse-qr/pulse-qr/internal/storage"
	"github.com/pulse-qr/pulse-qr/internal/storage/transaction"
)

// Database is a storage.Database in memory.
type Database struct {
	mu        sync.Mutex
	documents map[string][]byte
	links     []storage.Link
	requests  map[string]storage.Request
}

// NewDatabase returns an empty database.
func NewDatabase() *Database {
	return &Database{documents: map[string][]byte{}, requests: map[string]storage.Request{}}
}

func (db *Database) Get(key string) ([]byte, error) {
	db.mu.Lock()
	defer db.mu.Unlock()
	return db.documents[key], nil
}

func (db *Database) CompareAndSwap(key string, old []byte, writes map[string][]byte) (bool, error) {
	db.mu.Lock()
	defer db.mu.Unlock()
	if !bytes.Equal(db.documents[key], old) {
		return false, nil
	}
	maps.Copy(db.documents, writes)
	return true, nil
}

func (db *Database) Load(key string, value any) error {
	_, err := transaction.Get(db, key, value)
	return err
}

func (db *Database) Save(key string, value any) error {
	text, err := json.Marshal(value)
	if err != nil {
		return err
	}
	db.mu.Lock()
	defer db.mu.Unlock()
	db.documents[key] = text
	return nil
}

func (db *Database) Append(link storage.Link, checkpoint []byte, finished storage.Request) error {
	db.mu.Lock()
	defer db.mu.Unlock()
	db.links = append(db.links, link)
	db.documents[storage.CheckpointKey] = checkpoint
	if finished.Key != "" {
		finished.Sequence = link.Sequence
		db.requests[finished.Key] = finished
	}
	return nil
}

func (db *Database) Links(first, last int64) ([]storage.Link, error) {
	db.mu.Lock()
	defer db.mu.Unlock()
	from, to := max(first-1, 0), min(last, int64(len(db.links)))
	if from >= to {
		return nil, nil
	}
	return slices.Clone(db.links[from:to]), nil
}

func (db *Database) AddRequest(key string, detail []byte) error {
	db.mu.Lock()
	defer db.mu.Unlock()
	if earlier, taken := db.requests[key]; taken && earlier.Sequence == 0 {
		return errors.New("there is already a request with this key")
	}
	db.requests[key] = storage.Request{Key: key, Detail: detail}
	return nil
}

func (db *Database) Request(key string) (*storage.Request, error) {
	db.mu.Lock()
	defer db.mu.Unlock()
	if request, found := db.requests[key]; found {
		return &request, nil
	}
	return nil, nil
}

func (db *Database) UnfinishedRequests() (unfinished []storage.Request, _ error) {
	db.mu.Lock()
	defer db.mu.Unlock()
	for _, request := range db.requests {
		if request.Sequence == 0 {
			unfinished = append(unfinished, request)
		}
	}
	return unfinished, nil
}
