package message

import (
	"slices"

	"github.com/pulse-qr/pulse-qr/internal/act/phonekind"
	"github.com/pulse-qr/pulse-qr/internal/link/codec"
	"github.com/pulse-qr/pulse-qr/pulse"
)

// Offer shows a workstation's keys. It is unsigned: the pairing code vouches for it.
type Offer struct {
	Executor pulse.PublicKey
	// Commitment binds the workstation to a nonce, which it reveals only once it has an answer.
	Commitment pulse.Hash
	Name       string
	Delegates  []pulse.PublicKey
}

func (*Offer) kind() byte { return kindOffer }

func (o *Offer) walk(c *layout) {
	c.publicKey(&o.Executor)
	c.Fixed(o.Commitment[:])
	codec.Text(c.Codec, &o.Name, MaxNameBytes)
	codec.List(c.Codec, &o.Delegates, MaxDelegates, func(key *pulse.PublicKey) { c.Fixed(key[:]) })
}

// Answer shows the owner's key and kind of phone to the workstation whose offer had this commitment.
type Answer struct {
	Offer Hint
	Owner pulse.PublicKey
	Nonce pulse.Nonce
	Phone phonekind.Kind
}

func (*Answer) kind() byte { return kindAnswer }

func (a *Answer) walk(c *layout) {
	c.Fixed(a.Offer[:])
	c.publicKey(&a.Owner)
	c.Fixed(a.Nonce[:])
	const flagBrowser, flagPasskey = 2, 4
	a.Phone.Browser = c.flag(flagBrowser, a.Phone.Browser)
	if c.flag(flagPasskey, a.Phone.HasPasskey()) {
		passkey := &a.Phone.Passkey
		c.Fixed(passkey.Key[:])
		codec.Text(c.Codec, &passkey.Origin, pulse.MaxOriginBytes)
		c.Require(a.Phone.Browser && passkey.Check() == nil)
	}
}

// publicKey refuses to read a key that anyone could sign for.
func (c *layout) publicKey(key *pulse.PublicKey) {
	c.Fixed(key[:])
	c.Require(key.Check() == nil)
}

// Reveal opens an offer's commitment. Each side has then chosen before it knew the other's
// nonce, so nobody can search for an offer or an answer that gives a code they like.
type Reveal struct{ Nonce pulse.Nonce }

func (*Reveal) kind() byte       { return kindReveal }
func (r *Reveal) walk(c *layout) { c.Fixed(r.Nonce[:]) }

// Commitment is what the offer carries in the nonce's place.
func (r *Reveal) Commitment() pulse.Hash {
	return pulse.Sum(slices.Concat([]byte("PULSE-QR-1/pairing-commitment\n"), r.Nonce[:]))
}

// PairingHash names one pairing. People compare its start on both screens, and hears are signed over it.
func PairingHash(offer *Offer, answer *Answer, reveal *Reveal) pulse.Hash {
	return pulse.Sum(slices.Concat([]byte("PULSE-QR-1/pairing\n"), Pack(offer), Pack(answer), Pack(reveal)))
}
