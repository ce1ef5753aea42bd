package payload

import (
	"bytes"
	"errors"
	"fmt"
	"math"

	"github.com/pulse-qr/pulse-qr/internal/link/codec"
)

const formVersion = 1

// Encode returns the form's one encoding. It is small, as it crosses by QR.
func (f Form) Encode() []byte {
	c := formLayout{codec.NewWriter(formVersion)}
	c.form(&f)
	return c.Bytes()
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
	c := formLayout{codec.NewReader(data[1:])}
	c.form(&f)
	if c.Failed() || !bytes.Equal(f.Encode(), data) {
		return Form{}, damaged
	}
	if err := f.Check(); err != nil {
		return Form{}, fmt.Errorf("the route's description is not valid: %w", err)
	}
	return f, nil
}

// formLayout states a form's bytes once, for writing and reading. Route hashes depend on them.
type formLayout struct{ *codec.Codec }

func (c formLayout) form(f *Form) {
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
	codec.List(c.Codec, &f.Fields, MaxFormBytes, c.field)
}

func (c formLayout) field(f *Field) {
	c.text(&f.Name)
	c.text(&f.Label)
	kind := int64(f.Type)
	c.number(&kind)
	if c.Reading() {
		f.Type = Type(kind)
	}
	c.flags(&f.Optional, &f.PerLine, &f.LeadsArgument, &f.Multiple)
	codec.List(c.Codec, &f.Choices, MaxFormBytes, c.text)
	c.text(&f.Pattern)
	c.number(&f.Min)
	c.number(&f.Max)
	if f.Type == Object {
		codec.List(c.Codec, &f.Members, MaxFormBytes, c.member)
	}
}

func (c formLayout) member(m *Member) {
	c.text(&m.Name)
	c.flags(&m.Optional, &m.JSON)
}

// number takes any value, since [Form.Check] tests the ranges and names the mistake.
func (c formLayout) number(n *int64) { codec.Number(c.Codec, n, math.MaxUint64) }

func (c formLayout) text(s *string) { codec.Text(c.Codec, s, MaxFormBytes) }

// flags codes booleans as the bits of one number, lowest first.
func (c formLayout) flags(flags ...*bool) {
	var bits int64
	for i, flag := range flags {
		if *flag {
			bits |= 1 << i
		}
	}
	c.number(&bits)
	if c.Reading() {
		for i, flag := range flags {
			*flag = bits>>i&1 == 1
		}
	}
}
