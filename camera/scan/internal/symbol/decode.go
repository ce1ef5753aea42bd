package symbol

import (
	"math/bits"
	"slices"

	"github.com/makiuchi-d/gozxing/qrcode/decoder"
)

// Sure is the value of a plainly dark module in a grid. A plainly light one is
// -Sure, and values near zero are doubtful.
const Sure = 512

// Decoder holds the buffers for decoding. The zero value is ready.
type Decoder struct {
	layout     *Layout
	format     format
	transposed []int32
	codewords  []byte // as read, interleaved
	corrected  []byte
	message    []byte
	places     []int // of one block's codewords
	block      []byte
	doubts     []uint32
	erased     []int

	lastMessage []byte
	lastVersion int
	lastText    string
}

// Decode reads a grid laid out as l says, mirrored or not.
func (d *Decoder) Decode(l *Layout, grid []int32) (text string, ok bool) {
	first, second := l.readFormat(grid, false), l.readFormat(grid, true)
	if second.match > first.match {
		first, second = second, first
	}
	for _, f := range [2]format{first, second} {
		if f.match < 0.5 || f.match < first.match-0.1 {
			break
		}
		d.layout, d.format = l, f
		if d.correctBlocks(d.readCodewords(grid)) {
			return d.parse()
		}
	}
	return "", false
}

// Supports reports whether another grid, too damaged to decode, shows the code
// just decoded. Any change to a block's data scrambles its check bytes, so
// about half of their bits would differ.
func (d *Decoder) Supports(grid []int32) bool {
	d.readCodewords(grid)
	blocks := d.layout.table.GetECBlocksForLevel(d.format.level)
	count, checks := blocks.GetNumBlocks(), blocks.GetECCodewordsPerBlock()
	for block := range count {
		differing := 0
		for at := len(d.message) + block; at < len(d.codewords); at += count {
			differing += bits.OnesCount8(d.codewords[at] ^ d.corrected[at])
		}
		if differing*5 > checks*8 {
			return false
		}
	}
	return true
}

// readCodewords fills d.codewords, and returns the grid the right way round.
func (d *Decoder) readCodewords(grid []int32) []int32 {
	l := d.layout
	if d.format.mirrored {
		d.transposed = d.transposed[:0]
		for x := range l.Stride {
			for y := range l.Stride {
				d.transposed = append(d.transposed, grid[y*l.Stride+x])
			}
		}
		grid = d.transposed
	}
	d.codewords = slices.Grow(d.codewords[:0], len(l.data)/8)[:len(l.data)/8]
	for i := range d.codewords {
		at := (*[8]uint16)(l.data[8*i:])
		light := func(bit int) uint32 { return uint32(grid[at[bit]]) >> 31 << (7 - bit) }
		all := light(0) | light(1) | light(2) | light(3) | light(4) | light(5) | light(6) | light(7)
		d.codewords[i] = ^byte(all) ^ l.maskByte(d.format.mask, i)
	}
	return grid
}

// correctBlocks undoes the interleaving, corrects each block, and joins their data in d.message.
func (d *Decoder) correctBlocks(grid []int32) bool {
	blocks := d.layout.table.GetECBlocksForLevel(d.format.level)
	count, checks := blocks.GetNumBlocks(), blocks.GetECCodewordsPerBlock()
	dataBytes := len(d.codewords) - count*checks
	firstLong := count - dataBytes%count // later blocks hold one more byte
	d.message, d.corrected = d.message[:0], append(d.corrected[:0], d.codewords...)
	for block := range count {
		d.places = d.places[:0]
		for i := range dataBytes / count {
			d.places = append(d.places, i*count+block)
		}
		if block >= firstLong {
			d.places = append(d.places, dataBytes-count+block)
		}
		for i := range checks {
			d.places = append(d.places, dataBytes+i*count+block)
		}
		if !d.correctBlock(grid, checks) {
			return false
		}
		for i, at := range d.places {
			d.corrected[at] = d.block[i]
		}
		d.message = append(d.message, d.block[:len(d.block)-checks]...)
	}
	return true
}

// correctBlock tries again with the most doubtful codewords erased: an erasure
// uses one check byte, where an error uses two.
func (d *Decoder) correctBlock(grid []int32, checks int) bool {
	d.block = d.block[:0]
	for _, at := range d.places {
		d.block = append(d.block, d.codewords[at])
	}
	syndromes, clean := findSyndromes(d.block, checks)
	if clean || repair(d.block, syndromes[:checks], nil) {
		return true
	}
	d.doubts = d.doubts[:0]
	for i, at := range d.places {
		weakest := int32(4 * Sure)
		for _, place := range d.layout.data[8*at:][:8] {
			weakest = min(weakest, max(grid[place], -grid[place]))
		}
		d.doubts = append(d.doubts, uint32(weakest)<<8|uint32(i))
	}
	slices.Sort(d.doubts)
	d.erased = d.erased[:0]
	for _, doubt := range d.doubts[:checks] {
		d.erased = append(d.erased, int(doubt&0xff))
	}
	return repair(d.block, syndromes[:checks], d.erased[:checks/3]) ||
		repair(d.block, syndromes[:checks], d.erased[:checks*3/5])
}

// parse reuses the last result for a code that has not changed, because the parser allocates.
func (d *Decoder) parse() (string, bool) {
	if d.lastVersion != d.layout.Version || !slices.Equal(d.message, d.lastMessage) {
		result, err := decoder.DecodedBitStreamParser_Decode(d.message, d.layout.table, d.format.level, nil)
		if err != nil || result == nil {
			return "", false
		}
		d.lastVersion, d.lastText = d.layout.Version, result.GetText()
		d.lastMessage = append(d.lastMessage[:0], d.message...)
	}
	// A blank patch can pass as a block of zeros, which decodes to an empty text.
	return d.lastText, d.lastText != ""
}
