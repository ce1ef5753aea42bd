// Package codec writes and reads the compact binary layouts that cross the QR link.
//
// A [Codec] either writes or reads, and each call takes a pointer to a field. So one function
// states a layout for both directions, and the two cannot drift apart.
//
// Route hashes and stored forms depend on these bytes, so they must never change. Reading accepts
// a number padded with extra bytes: to insist on one encoding, write the result again and compare.
package codec

import "encoding/binary"

// Codec is one pass over a layout. After a read fails, later reads consume nothing.
type Codec struct {
	reading bool
	failed  bool
	data    []byte // written so far, or still to read
}

// NewWriter returns a Codec whose output starts with one header byte.
func NewWriter(header byte) *Codec { return &Codec{data: []byte{header}} }

// NewReader returns a Codec that reads data. Byte slices that it reads share data's memory.
func NewReader(data []byte) *Codec { return &Codec{reading: true, data: data} }

// Reading reports whether c reads rather than writes.
func (c *Codec) Reading() bool { return c.reading }

// Failed reports whether the input ended early, or held a number past its limit.
func (c *Codec) Failed() bool { return c.failed }

// Require fails a reading unless ok.
func (c *Codec) Require(ok bool) { c.failed = c.failed || c.reading && !ok }

// Bytes returns what has been written.
func (c *Codec) Bytes() []byte { return c.data }

func (c *Codec) take(n int) []byte {
	if c.failed || n > len(c.data) {
		c.failed = true
		return nil
	}
	taken := c.data[:n:n]
	c.data = c.data[n:]
	return taken
}

// Fixed codes fields whose lengths both sides know.
func (c *Codec) Fixed(fields ...[]byte) {
	for _, field := range fields {
		if c.reading {
			copy(field, c.take(len(field)))
		} else {
			c.data = append(c.data, field...)
		}
	}
}

// Rest codes a field that runs to the end.
func (c *Codec) Rest(field *[]byte) {
	if c.reading {
		*field = c.take(len(c.data))
	} else {
		c.data = append(c.data, *field...)
	}
}

// Number codes n as an unsigned LEB128. Reading fails if it is above limit.
// A negative n is coded as its 64-bit two's complement, so it needs the limit math.MaxUint64.
func Number[N ~int64 | ~int](c *Codec, n *N, limit uint64) {
	if !c.reading {
		c.data = binary.AppendUvarint(c.data, uint64(*n))
		return
	}
	value, size := binary.Uvarint(c.data)
	if c.failed || size <= 0 || value > limit {
		c.failed = true
		return
	}
	*n, c.data = N(value), c.data[size:]
}

// Text codes a length of at most limit, and then that many bytes.
func Text[T ~string | ~[]byte](c *Codec, field *T, limit uint64) {
	size := len(*field)
	Number(c, &size, limit)
	if c.reading {
		*field = T(c.take(size))
	} else {
		c.data = append(c.data, *field...)
	}
}

// List codes a count of at most limit, and then calls walk for each item. Reading no items leaves a nil list nil.
func List[S ~[]T, T any](c *Codec, items *S, limit uint64, walk func(*T)) {
	count := len(*items)
	Number(c, &count, limit)
	if c.reading && count != len(*items) {
		*items = make(S, count)
	}
	for i := range *items {
		walk(&(*items)[i])
	}
}
