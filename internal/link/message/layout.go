package message

import (
	"encoding/binary"

	"github.com/pulse-qr/pulse-qr/internal/link/codec"
	"github.com/pulse-qr/pulse-qr/pulse"
)

// layout is what a message's walk method writes to or reads from: the body, and the flags in the first byte.
type layout struct {
	*codec.Codec
	flags byte
}

// flag writes set, or returns what was written.
func (c *layout) flag(bit byte, set bool) bool {
	if !c.Reading() && set {
		c.flags |= bit
	}
	return c.flags&bit != 0
}

// integers codes numbers of signed objects, which PULSE-1 limits to MaxInteger.
func integers[N ~int64](c *layout, fields ...*N) {
	for _, n := range fields {
		codec.Number(c.Codec, n, pulse.MaxInteger)
	}
}

// amount codes a budget or a count at one width, so that a message's length does not tell its size.
func (c *layout) amount(n *int64) {
	c.low((*pulse.Millis)(n), 7)
	c.Require(*n <= pulse.MaxInteger)
}

// low codes the last width bytes of a time or span, big-endian.
func (c *layout) low(n *pulse.Millis, width int) {
	var whole [8]byte
	binary.BigEndian.PutUint64(whole[:], uint64(*n))
	c.Fixed(whole[8-width:])
	if c.Reading() {
		*n = pulse.Millis(binary.BigEndian.Uint64(whole[:]))
	}
}
