package payload

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
)

const formVersion = 1

// Encode returns the form's one encoding. It is small, as it crosses by QR.
func (f Form) Encode() []byte {
	c := codec{data: []byte{formVersion}}
	c.form(&f)
	return c.data
}

// ParseForm reads what [Form.Encode] wrote, and nothing else.
func ParseForm(data []byte) (Form, error) {
	if len(data) > 0 && data[0] > formVersion {
		return Form{}, errors.New("the route was described by a newer Pulse QR: update this app")
	}
	damaged := errors.New("the route's description is damaged: enrol again")
	if len(data) == 0 || len(data) > MaxFormBytes {
		return Form{}, damaged
	}
	var f Form
	c := codec{data: data[1:], reading: true}
	c.form(&f)
	if !bytes.Equal(f.Encode(), data) {
		return Form{}, damaged
	}
	if err := f.Check(); err != nil {
		return Form{}, fmt.Errorf("the route's description is not valid: %w", err)
	}
	return f, nil
}

// codec walks a form in either direction, so its layout is written once.
// Reading never fails: damage shows when the result encodes to other bytes.
type codec struct {
	data    []byte
	reading bool
}

func (c *codec) form(f *Form) {
	c.text(&f.Route)
	c.text(&f.Title)
	c.flags(&f.Practice)
	c.text(&f.Amount)
	c.text(&f.Currency)
	c.number(&f.Decimals)
	c.number(&f.Budget)
	digest := string(f.Digest[:])
	c.text(&digest)
	copy(f.Digest[:], digest)
	list(c, &f.Fields, c.field)
}

func (c *codec) field(f *Field) {
	c.text(&f.Name)
	c.text(&f.Label)
	kind := int64(f.Type)
	if c.number(&kind); c.reading {
		f.Type = Type(kind)
	}
	c.flags(&f.Optional, &f.PerLine, &f.LeadsArgument)
	list(c, &f.Choices, c.text)
	c.text(&f.Pattern)
	c.number(&f.Min)
	c.number(&f.Max)
}

func (c *codec) number(n *int64) {
	if !c.reading {
		c.data = binary.AppendUvarint(c.data, uint64(*n))
		return
	}
	value, size := binary.Uvarint(c.data)
	*n, c.data = int64(value), c.data[max(size, 0):]
}

// length codes a count of things that each take a byte or more.
func (c *codec) length(n int) int {
	count := int64(n)
	if c.number(&count); c.reading {
		count = min(max(count, 0), int64(len(c.data)))
	}
	return int(count)
}

func (c *codec) text(s *string) {
	if n := c.length(len(*s)); c.reading {
		*s, c.data = string(c.data[:n]), c.data[n:]
	} else {
		c.data = append(c.data, *s...)
	}
}

func (c *codec) flags(flags ...*bool) {
	var bits int64
	for i, flag := range flags {
		if *flag {
			bits |= 1 << i
		}
	}
	if c.number(&bits); c.reading {
		for i, flag := range flags {
			*flag = bits>>i&1 == 1
		}
	}
}

func list[T any](c *codec, items *[]T, item func(*T)) {
	if n := c.length(len(*items)); c.reading && n > 0 {
		*items = make([]T, n)
	}
	for i := range *items {
		item(&(*items)[i])
	}
}
