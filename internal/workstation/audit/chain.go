package audit

import (
	"fmt"

	"github.com/go-json-experiment/json"

	"github.com/pulse-qr/pulse-qr/internal/storage"
	"github.com/pulse-qr/pulse-qr/pulse"
)

// End returns where the chain ends. It is zero for an empty chain.
func End(db storage.Database) (end pulse.Checkpoint, err error) {
	err = db.Load(storage.CheckpointKey, &end)
	return end, err
}

// Append completes and signs a record's receipt, which needs only its time,
// outcome and subject. It finishes a request in the same write.
func Append(db storage.Database, key pulse.Key, record Record, finished storage.Request) (Record, error) {
	end, err := End(db)
	if err != nil {
		return Record{}, err
	}
	receipt := record.Receipt
	receipt.Executor, receipt.EntryHash = key.ID(), pulse.HashOf(record.Entry)
	receipt.Sequence, receipt.Previous = end.ChainLength+1, end.ChainHead
	record.Receipt, err = pulse.Sign(key, receipt)
	if err != nil {
		return Record{}, err
	}
	end, err = pulse.Sign(key, pulse.Checkpoint{
		ExecutorKey: key.Public(), ChainLength: receipt.Sequence, ChainHead: pulse.HashOf(record.Receipt),
	})
	if err != nil {
		return Record{}, err
	}
	var texts [3][]byte
	for i, value := range []any{record.Receipt, record.Entry, end} {
		texts[i], err = json.Marshal(value)
		if err != nil {
			return Record{}, err
		}
	}
	link := storage.Link{Sequence: receipt.Sequence, Receipt: texts[0], Entry: texts[1]}
	if err := db.Append(link, texts[2], finished); err != nil {
		return Record{}, fmt.Errorf("cannot write the log: %w", err)
	}
	return record, nil
}

// Read returns the records numbered first to last, oldest first.
func Read(db storage.Database, first, last int64) ([]Record, error) {
	links, err := db.Links(first, last)
	records := make([]Record, len(links))
	for i, link := range links {
		records[i], err = Parse(link)
		if err != nil {
			return nil, err
		}
	}
	return records, err
}

// Parse reads a stored link.
func Parse(link storage.Link) (record Record, err error) {
	err = json.Unmarshal(link.Receipt, &record.Receipt)
	if err == nil {
		err = json.Unmarshal(link.Entry, &record.Entry)
	}
	if err != nil {
		return record, fmt.Errorf("entry %d of the log is damaged: %w", link.Sequence, err)
	}
	return record, nil
}
