package message

import (
	"slices"

	"github.com/pulse-qr/pulse-qr/internal/link/codec"
	"github.com/pulse-qr/pulse-qr/internal/storage/humancode"
	"github.com/pulse-qr/pulse-qr/pulse"
)

// Offer shows a workstation's keys. It is unsigned: the pairing code vouches for it.
type Offer struct {
	Executor  pulse.PublicKey
	Nonce     pulse.Nonce
	Name      string
	Delegates []pulse.PublicKey
}

func (*Offer) kind() byte { return kindOffer }

func (o *Offer) walk(c *layout) {
	c.publicKey(&o.Executor)
	c.Fixed(o.Nonce[:])
	codec.Text(c.Codec, &o.Name, MaxNameBytes)
	codec.List(c.Codec, &o.Delegates, MaxDelegates, func(key *pulse.PublicKey) { c.Fixed(key[:]) })
}

// Answer shows the owner's key to the workstation whose offer had this nonce.
type Answer struct {
	OfferNonce Hint
	Owner      pulse.PublicKey
	Nonce      pulse.Nonce
}

func (*Answer) kind() byte { return kindAnswer }

func (a *Answer) walk(c *layout) {
	c.Fixed(a.OfferNonce[:])
	c.publicKey(&a.Owner)
	c.Fixed(a.Nonce[:])
}

// publicKey refuses to read a key that anyone could sign for.
func (c *layout) publicKey(key *pulse.PublicKey) {
	c.Fixed(key[:])
	c.Require(key.Check() == nil)
}

// PairingCode is the six groups that a person compares on both screens.
func PairingCode(offer *Offer, answer *Answer) string {
	return humancode.Code(pulse.Sum(slices.Concat([]byte("PULSE-QR-1/pairing\n"), Pack(offer), Pack(answer))))
}
