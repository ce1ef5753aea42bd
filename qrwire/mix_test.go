package qrwire

import (
	"bytes"
	"crypto/rand"
	"testing"
)

func TestOnePartysManyBlobsDoNotHoldUpAnothers(t *testing.T) {
	var bulks []*Bulk
	var keys []BulkKey
	for i := range 11 {
		bulk, err := NewBulk(noise(uint64(i), 30_000), rand.Reader)
		if err != nil {
			t.Fatal(err)
		}
		bulks = append(bulks, bulk)
		keys = append(keys, bulks[i].Key())
	}
	bulks[10].Party = "another"
	frames, receiver := newMix(bulks), new(Receiver)
	receiver.Expect(keys...)
	sent := 0
	await := func(i int) {
		for ; !receiver.Transfer(keys[i]).Done && sent < 2000; sent++ {
			_, _ = receiver.Add(frames.next(800))
		}
		if !bytes.Equal(receiver.Transfer(keys[i]).Blob, noise(uint64(i), 30_000)) {
			t.Fatalf("blob %d has not arrived", i)
		}
	}
	await(10)
	if alone := 30_000 / 700; sent > 3*alone {
		t.Errorf("the lone blob took %d frames, against about %d by itself", sent, alone)
	}
	for i := range 10 {
		await(i)
	}
}
