package phone

import (
	"errors"
	"fmt"

	"github.com/pulse-qr/pulse-qr/internal/act/document"
	"github.com/pulse-qr/pulse-qr/pulse"
	"github.com/pulse-qr/pulse-qr/qrwire"
)

// Why an act with documents cannot be approved yet.
var (
	ErrIncomplete     = errors.New("its documents have not all arrived; keep the phone pointed at the workstation")
	ErrUnacknowledged = errors.New("part of this act is not shown; acknowledge that before you approve it")
)

// documents are those of the act on the phone.
type documents struct {
	list document.List // the signed challenge holds its hash
	key  qrwire.BulkKey
	// bundle is nil until every listed text is in, and has been checked against the list.
	bundle       *document.Bundle
	fault        error // the texts that came are not the listed ones
	acknowledged bool  // the owner knows that some are not shown
}

// collectDocuments follows the transfer. The inbox keeps it if the act is dismissed and opened again.
func (p *Phone) collectDocuments(d *documents) {
	if d.bundle != nil || d.fault != nil {
		return
	}
	var texts []byte
	if d.list.TextBytes() > 0 {
		transfer := p.inbox.Transfer(d.key)
		if !transfer.Done {
			return
		}
		texts = transfer.Blob
	}
	bundle, err := d.list.Open(texts)
	if err != nil {
		d.fault = fmt.Errorf("these are not the documents that the workstation signed, so deny this request: %w", err)
		return
	}
	d.bundle = &bundle
}

func (d *documents) checkWhole() error {
	switch {
	case d.fault != nil:
		return d.fault
	case d.bundle == nil:
		return ErrIncomplete
	}
	return nil
}

func (d *documents) unacknowledged() bool { return !d.acknowledged && len(d.list.NotShown()) > 0 }

// Acknowledge records that the owner knows what of the act is not shown.
// It does nothing unless id is the act on show.
func (p *Phone) Acknowledge(id pulse.Hash) {
	p.withAct(id, func(a *act) { a.documents.acknowledged = true })
}
