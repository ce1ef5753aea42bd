package message

import "github.com/pulse-qr/pulse-qr/pulse"

// Hear is a whole hear but for its executor.
type Hear struct {
	Executor Hint
	hear     pulse.Hear
}

// NewHear packs a signed hear.
func NewHear(hear pulse.Hear) *Hear { return &Hear{HintOf(hear.Executor), hear} }

// Rebuild returns the hear, still to be verified.
func (m *Hear) Rebuild(executor pulse.Hash) pulse.Hear {
	hear := m.hear
	hear.Executor = executor
	return pulse.WithSignature(hear, hear.Signature)
}

func (*Hear) kind() byte { return kindHear }

func (m *Hear) walk(c *codec) {
	h := &m.hear
	c.fixed(m.Executor[:], h.Session[:], h.Open[:], h.Ticket[:], h.ChainHead[:], h.Signature[:])
	life := h.ExpiresAt - h.IssuedAt
	integers(c, &h.IssuedAt, &life)
	h.ExpiresAt = h.IssuedAt + life
	integers(c, &h.ChainLength)
	list(c, &h.Revoked, MaxAcknowledged, func(ticket *pulse.Tag) { c.fixed(ticket[:]) })
}

// Receipt is a whole receipt but for its executor.
type Receipt struct {
	Executor Hint
	receipt  pulse.Receipt
}

// NewReceipt packs a signed receipt.
func NewReceipt(receipt pulse.Receipt) *Receipt { return &Receipt{HintOf(receipt.Executor), receipt} }

// Rebuild returns the receipt, still to be verified.
func (m *Receipt) Rebuild(executor pulse.Hash) pulse.Receipt {
	receipt := m.receipt
	receipt.Executor = executor
	return pulse.WithSignature(receipt, receipt.Signature)
}

func (*Receipt) kind() byte { return kindReceipt }

func (m *Receipt) walk(c *codec) {
	r := &m.receipt
	c.fixed(m.Executor[:], r.Previous[:], r.Subject[:], r.EntryHash[:], r.Signature[:])
	integers(c, &r.IssuedAt)
	integers(c, &r.Sequence)
	text(c, &r.Outcome, MaxNameBytes)
}
