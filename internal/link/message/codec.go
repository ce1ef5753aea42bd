package message

import (
	"encoding/binary"

	"github.com/pulse-qr/pulse-qr/pulse"
)

// codec either writes or reads, so that each layout is stated once, in a walk method.
type codec struct {
	reading bool
	failed  bool
	flags   byte
	data    []byte // written so far, or still to read
}

func (c *codec) take(n int) []byte {
	if c.failed = c.failed || n > len(c.data); c.failed {
		return nil
	}
	taken := c.data[:n:n]
	c.data = c.data[n:]
	return taken
}

func (c *codec) fixed(fields ...[]byte) {
	for _, field := range fields {
		if c.reading {
			copy(field, c.take(len(field)))
		} else {
			c.data = append(c.data, field...)
		}
	}
}

// flag writes set, or returns what was written.
func (c *codec) flag(bit byte, set bool) bool {
	if !c.reading && set {
		c.flags |= bit
	}
	return c.flags&bit != 0
}

// number is an unsigned LEB128.
func number[N ~int64 | ~int](c *codec, n *N, limit N) {
	if !c.reading {
		c.data = binary.AppendUvarint(c.data, uint64(*n))
		return
	}
	value, size := binary.Uvarint(c.data)
	if c.failed = c.failed || size <= 0 || value > uint64(limit); !c.failed {
		*n, c.data = N(value), c.data[size:]
	}
}

func integers[N ~int64](c *codec, fields ...*N) {
	for _, n := range fields {
		number(c, n, pulse.MaxInteger)
	}
}

// low is the last width bytes of a time or span, big-endian.
func (c *codec) low(n *pulse.Millis, width int) {
	var whole [8]byte
	binary.BigEndian.PutUint64(whole[:], uint64(*n))
	if c.fixed(whole[8-width:]); c.reading {
		*n = pulse.Millis(binary.BigEndian.Uint64(whole[:]))
	}
}

func text[T ~string | ~[]byte](c *codec, field *T, limit int) {
	size := len(*field)
	if number(c, &size, limit); c.reading {
		*field = T(c.take(size))
	} else {
		c.data = append(c.data, *field...)
	}
}

func list[S ~[]T, T any](c *codec, items *S, limit int, walk func(*T)) {
	count := len(*items)
	if number(c, &count, limit); c.reading {
		*items = make(S, count)
	}
	for i := range *items {
		walk(&(*items)[i])
	}
}
