package transaction_test

import (
	"strings"
	"sync"
	"testing"

	"github.com/pulse-qr/pulse-qr/internal/sim/gatetest"
	"github.com/pulse-qr/pulse-qr/internal/storage/transaction"
)

func increment(tx *transaction.Tx) error {
	var count int
	_, err := tx.Get("count", &count)
	tx.Put("count", count+1)
	return err
}

func TestNoWriterStarvesOrLosesAnUpdate(t *testing.T) {
	const writers, rounds = 64, 5
	store := gatetest.NewStore(t)
	shared := transaction.New(store)
	var running sync.WaitGroup
	for range writers {
		running.Go(func() {
			for range rounds {
				attempts := 0
				err := shared.Update(func(tx *transaction.Tx) error { attempts++; return increment(tx) })
				if err != nil || attempts > 3 {
					t.Errorf("%d attempts: %v", attempts, err)
				}
			}
		})
	}
	running.Wait()
	var count int
	if _, err := transaction.Get(store, "count", &count); err != nil || count != writers*rounds {
		t.Fatalf("counted %d: %v", count, err)
	}
}

func TestADamagedDocumentIsAnError(t *testing.T) {
	for _, key := range []string{"count", "revision"} {
		store := gatetest.NewStore(t)
		gatetest.Must(store.CompareAndSwap(key, nil, map[string][]byte{key: []byte("{")}))
		if err := transaction.New(store).Update(increment); err == nil || !strings.Contains(err.Error(), "damaged") {
			t.Errorf("%s: %v", key, err)
		}
	}
}
