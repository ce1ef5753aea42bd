package message

import (
	"bytes"
	"crypto/ecdh"
	"crypto/hpke"
	"crypto/sha512"
	"errors"
	"slices"

	"filippo.io/edwards25519"

	"github.com/pulse-qr/pulse-qr/pulse"
	"github.com/pulse-qr/pulse-qr/qrwire"
)

const (
	// sealOverhead is the kind, the sender's hint, HPKE's encapsulated key and its tag.
	sealOverhead = 1 + len(Hint{}) + 32 + 16
	// MaxSealed is the longest packed message that can be sealed. One more byte ends it, before the padding.
	MaxSealed = qrwire.MaxMessage - sealOverhead - 1
	// statusBytes holds any receipt, or a hear with two reports, sealed, and fits a code of version 10.
	statusBytes = 253
)

// paddingSteps names the kinds that travel only sealed, with what their sealed length is a multiple of.
// An approval and a revocation are signatures over what an onlooker lacks, and must stay small.
var paddingSteps = map[byte]int{
	kindHear: statusBytes, kindReceipt: statusBytes,
	kindListing: 2 * statusBytes, kindProposal: 2 * statusBytes,
	kindEnrolment: statusBytes / 4,
	kindDenial:    1, // all are of one length, and all with a reason of another
}

func padding(step int) qrwire.Padding {
	return qrwire.Padding{Step: step, Overhead: sealOverhead, Limit: MaxSealed}
}

// Errors of a message that must be sealed.
var (
	ErrUnsealed   = errors.New("this code should be encrypted and is not, so it is refused; do not trust that screen")
	ErrCannotOpen = errors.New("this code is encrypted for another device, or has been tampered with")
)

// Sealed is a message that only a [Channel] can open.
type Sealed struct {
	// From is the hint of the sender's id.
	From Hint
	box  []byte
}

func (*Sealed) kind() byte { return kindSealed }

func (m *Sealed) walk(c *layout) {
	c.Fixed(m.From[:])
	c.Rest(&m.box)
}

// Channel is one side's end of a pairing. It encrypts with HPKE to the X25519 form of the pinned Ed25519 keys,
// as age does for SSH keys, so a pairing needs no other key. Anyone may seal to a key: it is the signature inside
// that counts. A Channel is not safe for concurrent use.
type Channel struct {
	own           hpke.PrivateKey
	peer          hpke.PublicKey
	ownID, peerID pulse.Hash
	// A camera sees a long message many times over, so the last one is kept.
	longBox     []byte
	longMessage Message
}

// NewChannel returns the channel between this side's key and the one that it pinned.
func NewChannel(own pulse.Key, peer pulse.PublicKey) (*Channel, error) {
	point, err := new(edwards25519.Point).SetBytes(peer[:])
	if err != nil || peer.Check() != nil {
		return nil, pulse.ErrWeakKey
	}
	c, kem := &Channel{ownID: own.ID(), peerID: peer.ID()}, hpke.DHKEM(ecdh.X25519())
	c.peer, err = kem.NewPublicKey(point.BytesMontgomery())
	if err != nil {
		return nil, err
	}
	seed := own.Seed()
	scalar := sha512.Sum512(seed[:])
	c.own, err = kem.NewPrivateKey(scalar[:32])
	return c, err
}

func sealInfo(from, to pulse.Hash) []byte {
	return slices.Concat([]byte("PULSE-QR-1/sealed\n"), from[:], to[:])
}

// Pack returns the bytes to show for a message, sealed if it is of a kind that must be. For such a kind, a nil
// Channel fails.
func (c *Channel) Pack(m Message) ([]byte, error) {
	step, secret := paddingSteps[m.kind()]
	switch {
	case !secret:
		return Pack(m), nil
	case c == nil:
		return nil, errors.New("there is no pairing to seal this message for")
	}
	padded := padding(step).Pad(Pack(m))
	box, err := hpke.Seal(c.peer, hpke.HKDFSHA256(), hpke.AES128GCM(), sealInfo(c.ownID, c.peerID), padded)
	if err != nil {
		return nil, err
	}
	return Pack(&Sealed{From: HintOf(c.ownID), box: box}), nil
}

// Claims reports whether a message says that it is from this channel's other side. It verifies nothing.
func (c *Channel) Claims(m *Sealed) bool { return m.From == HintOf(c.peerID) }

// Open returns the message inside, still to be verified. It must not be changed.
func (c *Channel) Open(m *Sealed) (Message, error) {
	if !c.Claims(m) {
		return nil, ErrCannotOpen
	}
	if c.longMessage != nil && bytes.Equal(m.box, c.longBox) {
		return c.longMessage, nil
	}
	padded, err := hpke.Open(c.own, hpke.HKDFSHA256(), hpke.AES128GCM(), sealInfo(c.peerID, c.ownID), m.box)
	if err != nil {
		return nil, ErrCannotOpen
	}
	packed, ok := padding(1).Unpad(padded)
	if !ok {
		return nil, ErrMalformed
	}
	inside, err := unpack(packed)
	if err != nil {
		return nil, err
	}
	if !travelsSealed(inside) {
		return nil, ErrMalformed
	}
	if len(m.box) > statusBytes {
		c.longBox, c.longMessage = m.box, inside
	}
	return inside, nil
}

func travelsSealed(m Message) bool { return paddingSteps[m.kind()] > 0 }
