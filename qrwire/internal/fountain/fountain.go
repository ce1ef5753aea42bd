// Package fountain is a Reed-Solomon code of 65,536 symbols, of which any that add up to the data give it back.
//
// Symbol r is the value at r of the polynomial of least degree whose first values are the data. Making a
// symbol and recovering a lost one are therefore the same interpolation.
//
// klauspost/reedsolomon has such a code, but keeps 74 MB of tables for it. These take 400 KB.
package fountain

import (
	"encoding/binary"
	"math/bits"
	"slices"
)

const (
	// Symbols is how many distinct symbols there are.
	Symbols = 1 << 16
	// maxNeed leaves three symbols in four to lose.
	maxNeed = Symbols / 4

	smallestSymbol = 16
	smallestBlock  = 1024
)

// Shape gives the size of each symbol for data of some length, and how many of them give the data back.
func Shape(length int) (size, need int) {
	size = max(smallestSymbol, 2*((length+2*maxNeed-1)/(2*maxNeed)))
	return size, (length + size - 1) / size
}

// Encoder makes the symbols of some data, a block at a time. It is quickest when asked for them in order.
type Encoder struct {
	data  *Decoder
	first int // the index at which block starts
	block []uint16
}

// NewEncoder takes data that is not empty.
func NewEncoder(data []byte) *Encoder {
	known := NewDecoder(len(data))
	for index := range known.need {
		symbol := make([]byte, known.size)
		copy(symbol, data[index*known.size:])
		known.Add(uint16(index), symbol)
	}
	return &Encoder{data: known}
}

// Append appends one symbol.
func (e *Encoder) Append(to []byte, index uint16) []byte {
	d := e.data
	if d.has(int(index)) {
		return appendWords(to, d.symbol(int(index)))
	}
	if first := int(index) &^ (d.blockRows - 1); e.block == nil || first != e.first {
		e.first, e.block = first, d.missing(first, e.block)
	}
	return appendWords(to, d.row(e.block, int(index)-e.first))
}

// Decoder collects symbols until it has enough.
type Decoder struct {
	length, size, need int
	blockRows          int

	words     []uint16 // the symbols in hand, in the order that they came
	places    []uint16 // by index: one more than the symbol's place in words, or zero
	distances []uint16 // see logDistances; made once all are in hand
}

// NewDecoder takes the data's length, which is not zero.
func NewDecoder(length int) *Decoder {
	size, need := Shape(length)
	return &Decoder{
		length: length, size: size, need: need, blockRows: max(smallestBlock, 1<<bits.Len(uint(need-1))),
		words: make([]uint16, 0, need*size/2), places: make([]uint16, Symbols),
	}
}

// Add takes a symbol of the size that Shape gives. A repeat, or one more than is needed, is ignored.
func (d *Decoder) Add(index uint16, symbol []byte) {
	have, need := d.Progress()
	if have == need || d.has(int(index)) {
		return
	}
	for i := 0; i < d.size; i += 2 {
		d.words = append(d.words, binary.BigEndian.Uint16(symbol[i:]))
	}
	d.places[index] = uint16(have + 1)
}

// Progress counts distinct symbols.
func (d *Decoder) Progress() (have, need int) { return 2 * len(d.words) / d.size, d.need }

// Data returns the data, or nil while more symbols are needed.
func (d *Decoder) Data() []byte {
	if have, need := d.Progress(); have < need {
		return nil
	}
	var block []uint16
	data := make([]byte, 0, d.need*d.size)
	for index := range d.need {
		if d.has(index) {
			data = appendWords(data, d.symbol(index))
			continue
		}
		if block == nil {
			block = d.missing(0, nil)
		}
		data = appendWords(data, d.row(block, index))
	}
	return data[:d.length]
}

func (d *Decoder) has(index int) bool               { return d.places[index] != 0 }
func (d *Decoder) symbol(index int) []uint16        { return d.row(d.words, int(d.places[index])-1) }
func (d *Decoder) row(in []uint16, at int) []uint16 { return in[at*d.size/2:][:d.size/2] }

// missing returns the block that starts at target, in which only the symbols that are not in hand are right.
// It reuses block, which may be nil.
//
// By Lagrange, the value at x is distance(x) times the sum of value(r) / distance(r) / (x - r) over each known r.
// Take the polynomial through one block's terms value(r) / distance(r). That block's share of the sum is the
// polynomial's derivative within the block, and elsewhere the polynomial over the difference of the blocks' numbers.
func (d *Decoder) missing(target int, block []uint16) []uint16 {
	f, width := theField(), d.size/2
	if d.distances == nil {
		d.distances = f.logDistances(d.has)
	}
	share := make([]uint16, d.blockRows*width)
	block = slices.Grow(block[:0], len(share))[:len(share)]
	clear(block)
	for first := 0; first < Symbols; first += d.blockRows {
		if slices.Max(d.places[first:][:d.blockRows]) == 0 {
			continue
		}
		clear(share)
		apart := int(f.log[max((first^target)/d.blockRows, 1)])
		for row := range d.blockRows {
			if d.has(first + row) {
				divisor := (int(d.distances[first+row]) + apart) % order
				f.addTimes(d.row(share, row), d.symbol(first+row), f.exp[order-divisor])
			}
		}
		f.interpolate(share, width, first)
		if first == target {
			addDerivative(share, width) // the polynomial itself is zero wherever a symbol is missing
		}
		add(block, share)
	}
	f.evaluate(block, width, target)
	for row := range d.blockRows {
		words := d.row(block, row)
		for i, word := range words {
			words[i] = f.times(word, d.distances[target+row])
		}
	}
	return block
}

func appendWords(to []byte, words []uint16) []byte {
	for _, word := range words {
		to = binary.BigEndian.AppendUint16(to, word)
	}
	return to
}
