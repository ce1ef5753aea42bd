package message

import (
	"github.com/pulse-qr/pulse-qr/internal/link/codec"
	"github.com/pulse-qr/pulse-qr/pulse"
	"github.com/pulse-qr/pulse-qr/qrwire"
)

// Hear is the executor's signed status, a [pulse.Hear], without the executor's id and the
// pairing's hash, which the phone has.
type Hear struct {
	Pairing Hint
	// Look is what the workstation's camera read best last time. It is unsigned, and only saves time.
	Look qrwire.Look
	hear pulse.Hear
}

// NewHear packs a signed hear.
func NewHear(hear pulse.Hear, look qrwire.Look) *Hear { return &Hear{HintOf(hear.Pairing), look, hear} }

// Rebuild returns the hear, still to be verified.
func (m *Hear) Rebuild(executor, pairing pulse.Hash) pulse.Hear {
	hear := m.hear
	hear.Executor, hear.Pairing = executor, pairing
	return pulse.WithSignature(hear, hear.Signature)
}

func (*Hear) kind() byte { return kindHear }

func (m *Hear) walk(c *layout) {
	h := &m.hear
	c.Fixed(m.Pairing[:], h.Session[:], h.Open[:], h.Ticket[:], h.ChainHead[:], h.Signature[:])
	life := h.ExpiresAt - h.IssuedAt
	integers(c, &h.IssuedAt, &life)
	h.ExpiresAt = h.IssuedAt + life
	integers(c, &h.ChainLength, &h.Epoch)
	look := []byte{byte(m.Look)}
	c.Fixed(look)
	m.Look = qrwire.Look(look[0])
	codec.List(c.Codec, &h.Revoked, MaxAcknowledged, func(ticket *pulse.Tag) { c.Fixed(ticket[:]) })
	codec.List(c.Codec, &h.Reports, MaxReports, func(report *pulse.Report) {
		c.Fixed(report.Challenge[:])
		codec.Text(c.Codec, &report.Outcome, MaxNameBytes)
	})
}

// Receipt is a [pulse.Receipt] without the executor's id, which the phone has.
type Receipt struct{ receipt pulse.Receipt }

// NewReceipt packs a signed receipt.
func NewReceipt(receipt pulse.Receipt) *Receipt { return &Receipt{receipt} }

// Rebuild returns the receipt, still to be verified.
func (m *Receipt) Rebuild(executor pulse.Hash) pulse.Receipt {
	receipt := m.receipt
	receipt.Executor = executor
	return pulse.WithSignature(receipt, receipt.Signature)
}

func (*Receipt) kind() byte { return kindReceipt }

func (m *Receipt) walk(c *layout) {
	r := &m.receipt
	c.Fixed(r.Previous[:], r.Subject[:], r.EntryHash[:], r.Signature[:])
	integers(c, &r.IssuedAt)
	integers(c, &r.Sequence)
	codec.Text(c.Codec, &r.Outcome, MaxNameBytes)
}
