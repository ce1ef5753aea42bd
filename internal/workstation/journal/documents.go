package journal

import (
	"cmp"
	"errors"
	"fmt"

	"github.com/pulse-qr/pulse-qr/internal/act/document"
	"github.com/pulse-qr/pulse-qr/internal/storage"
	"github.com/pulse-qr/pulse-qr/internal/workstation/audit"
	"github.com/pulse-qr/pulse-qr/pulse"
)

func listKey(list pulse.Hash) string  { return "workstation/documents/" + list.String() + "/list" }
func textsKey(list pulse.Hash) string { return "workstation/documents/" + list.String() + "/texts" }

// KeepDocuments stores an act's list and, sealed, its texts. Call it before the act can be approved.
func (j *Journal) KeepDocuments(list document.List, texts []byte) error {
	hash := list.Hash()
	_, err := j.db.CompareAndSwap(listKey(hash), nil, map[string][]byte{
		listKey(hash): list.Encode(), textsKey(hash): j.Sealer.Seal(textsKey(hash), texts),
	})
	if err != nil {
		return fmt.Errorf("cannot store the act's documents: %w", err)
	}
	return nil
}

// listOf returns the list that a consumed act's challenge names, or nil if it names none.
func (j *Journal) listOf(challenge pulse.Challenge) (*document.List, error) {
	if challenge.DocumentsHash == (pulse.Hash{}) {
		return nil, nil
	}
	encoded, err := j.db.Get(listKey(challenge.DocumentsHash))
	list, _ := document.ParseList(encoded)
	if list.Hash() != challenge.DocumentsHash {
		return nil, cmp.Or(err, errors.New("an approved act's list of documents is damaged; restore a backup"))
	}
	return &list, nil
}

// Documents returns an entry's documents, checked against its hashes.
func (j *Journal) Documents(entry audit.Entry) (document.Bundle, error) {
	return Documents(j.db, j.Sealer)(entry)
}

// Documents returns the way to each logged act's documents, checked against its entry's hashes.
func Documents(db storage.Database, sealer storage.Sealer) func(audit.Entry) (document.Bundle, error) {
	return func(entry audit.Entry) (document.Bundle, error) {
		if entry.Documents == nil {
			return document.Bundle{}, nil
		}
		key := textsKey(entry.Documents.Hash())
		sealed, err := db.Get(key)
		if sealed == nil {
			return document.Bundle{}, cmp.Or(err, errors.New("its documents are missing from the workstation"))
		}
		texts, err := sealer.Unseal(key, sealed)
		if err != nil {
			return document.Bundle{}, fmt.Errorf("its documents are damaged: %w", err)
		}
		return entry.Documents.Open(texts)
	}
}
