// Package message packs signed objects into the few bytes that their receiver
// lacks. The receiver rebuilds each object from what it already holds, and then
// verifies the unchanged signature. Nothing here is trusted before that: hints
// only pick a candidate, and explain a mismatch. After pairing, a [Channel] seals
// whatever tells of an act, a route or an amount.
package message

import (
	"bytes"
	"errors"

	"github.com/pulse-qr/pulse-qr/internal/link/codec"
	"github.com/pulse-qr/pulse-qr/pulse"
)

// Limits on the lists and texts in a message.
const (
	MaxDelegates    = 128
	MaxRoutes       = 64
	MaxRevokes      = 256
	MaxAcknowledged = 3
	MaxReports      = 32
	MaxListed       = 200
	MaxNameBytes    = 64
)

// Message is a pointer to one of this package's message types.
type Message interface {
	kind() byte
	walk(*layout)
}

// The high half of the first byte. The low half holds the message's flags.
const (
	kindOffer = iota + 1
	kindProposal
	kindHear
	kindListing
	kindReceipt
	kindAnswer
	kindEnrolment
	kindApproval
	kindDenial
	kindRevocation
	kindReveal
	kindSealed
)

var blanks = map[byte]func() Message{
	kindOffer:      func() Message { return new(Offer) },
	kindSealed:     func() Message { return new(Sealed) },
	kindReveal:     func() Message { return new(Reveal) },
	kindProposal:   func() Message { return new(Proposal) },
	kindHear:       func() Message { return new(Hear) },
	kindListing:    func() Message { return new(Listing) },
	kindReceipt:    func() Message { return new(Receipt) },
	kindAnswer:     func() Message { return new(Answer) },
	kindEnrolment:  func() Message { return new(Enrolment) },
	kindApproval:   func() Message { return new(Approval) },
	kindDenial:     func() Message { return new(Denial) },
	kindRevocation: func() Message { return new(Revocation) },
}

// Errors of Unpack.
var (
	ErrUnknownKind = errors.New("this code is of a kind that this app does not know; " +
		"update both apps to the same release")
	ErrMalformed = errors.New("this code is not a well-formed Pulse QR message; show it again from the other app")
)

// Pack returns a message's bytes as they are. What goes on a screen comes from [Channel.Pack].
func Pack(m Message) []byte {
	c := layout{Codec: codec.NewWriter(0)}
	m.walk(&c)
	packed := c.Bytes()
	packed[0] = m.kind()<<4 | c.flags
	return packed
}

// Unpack reads a message as it was scanned. It accepts only the bytes that Pack would write, and no kind that
// travels sealed: those come from [Channel.Open].
func Unpack(data []byte) (Message, error) {
	m, err := unpack(data)
	if err == nil && travelsSealed(m) {
		return nil, ErrUnsealed
	}
	return m, err
}

func unpack(data []byte) (Message, error) {
	if len(data) == 0 {
		return nil, ErrMalformed
	}
	blank, known := blanks[data[0]>>4]
	if !known {
		return nil, ErrUnknownKind
	}
	m := blank()
	c := layout{Codec: codec.NewReader(data[1:]), flags: data[0] & 0x0f}
	m.walk(&c)
	if c.Failed() || !bytes.Equal(Pack(m), data) {
		return nil, ErrMalformed
	}
	return m, nil
}

// Hint is the start of a hash or nonce.
type Hint [2]byte

// HintOf returns the hint for a hash or nonce.
func HintOf[T ~[32]byte](whole T) Hint { return Hint{whole[0], whole[1]} }

// Revoke is a revoke without the owner and executor, which the receiver has pinned.
// The ticket's hash is whole, because the executor may never have seen that ticket.
type Revoke struct {
	Ticket    pulse.Hash
	Signature pulse.Signature
}

// Revokes travel inside the phone's other messages until the workstation acknowledges them.
type Revokes []Revoke

// NewRevokes packs revokes.
func NewRevokes(revokes []pulse.Revoke) (packed Revokes) {
	for _, revoke := range revokes {
		packed = append(packed, Revoke{revoke.TicketHash, revoke.Signature})
	}
	return packed
}

// Rebuild returns the revokes, still to be verified.
func (r Revokes) Rebuild(issuer, executor pulse.Hash) (revokes []pulse.Revoke) {
	for _, packed := range r {
		binding := pulse.Binding{Issuer: issuer, Executor: executor, TicketHash: packed.Ticket}
		revokes = append(revokes, pulse.WithSignature(pulse.Revoke{Binding: binding}, packed.Signature))
	}
	return revokes
}

func (r *Revokes) walk(c *layout) {
	const flagRevokes = 1
	if c.flag(flagRevokes, len(*r) > 0) {
		codec.List(c.Codec, r, MaxRevokes, func(revoke *Revoke) { c.Fixed(revoke.Ticket[:], revoke.Signature[:]) })
	}
}
