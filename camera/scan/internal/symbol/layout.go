// Package symbol turns the modules of a QR code into its text.
//
// The tables and the bit stream parser are gozxing's. Error correction is done
// here, because the scanner knows how sure it is of each module, and because
// it decodes too often to allocate.
package symbol

import (
	"encoding/binary"
	"sync"

	"github.com/makiuchi-d/gozxing/qrcode/decoder"
)

// MaxVersion is the largest QR code.
const MaxVersion = 40

// Margin is the number of unused places around a grid of modules, so that a
// module's neighbours can be read without checking for the edge.
const Margin = 2

// Layout is where things are in one version of the code. It is read-only.
type Layout struct {
	Version   int
	Size      int   // modules a side
	Stride    int   // places in a row of the grid, margins included
	Alignment []int // the rows and columns on which alignment patterns lie
	Fixed     []Module

	table  *decoder.Version
	data   []uint16 // the place of each bit of the codewords, in order
	format [2][formatBits]uint16
	flips  []byte // for each of those bits, the masks that flip it
}

// Module is one whose colour the standard fixes, the same in a mirrored code.
type Module struct {
	At   int
	Dark bool
}

var layouts [MaxVersion + 1]struct {
	once   sync.Once
	layout Layout
}

// Size is the number of modules on a side of the given version.
func Size(version int) int { return 17 + 4*version }

// ForVersion returns the layout of a version from 1 to MaxVersion.
func ForVersion(version int) *Layout {
	entry := &layouts[version]
	entry.once.Do(func() { entry.layout.build(version) })
	return &entry.layout
}

// At is the place of a module in the grid.
func (l *Layout) At(x, y int) int { return (y+Margin)*l.Stride + x + Margin }

// VersionModule returns one of the 18 modules beside the top right finder that
// encode a version of 7 or more. The bottom left copy has x and y swapped.
func VersionModule(version, bit int) (x, y int, dark bool) {
	return Size(version) - 11 + bit%3, bit / 3, decoder.VERSION_DECODE_INFO[version-7]>>bit&1 == 1
}

func (l *Layout) build(version int) {
	l.Version, l.Size, l.Stride = version, Size(version), Size(version)+2*Margin
	l.table = decoder.VERSIONS[version-1]
	l.Alignment = l.table.GetAlignmentPatternCenters()
	l.Fixed = make([]Module, 0, 3*8*8+2*l.Size+25*len(l.Alignment)*len(l.Alignment))
	taken := make([]bool, l.Stride*l.Stride)
	l.placeFixed(taken)
	l.placeFormat(taken)
	l.placeData(taken)
}

func (l *Layout) placeFixed(taken []bool) {
	fix := func(x, y int, dark bool) {
		if min(x, y) >= 0 && max(x, y) < l.Size && !taken[l.At(x, y)] {
			taken[l.At(x, y)] = true
			l.Fixed = append(l.Fixed, Module{l.At(x, y), dark})
		}
	}
	rings := func(x, y int, colours string) {
		r := len(colours) - 1
		for dy := -r; dy <= r; dy++ {
			for dx := -r; dx <= r; dx++ {
				fix(x+dx, y+dy, colours[max(dx, -dx, dy, -dy)] == '#')
			}
		}
	}
	for _, centre := range [][2]int{{3, 3}, {l.Size - 4, 3}, {3, l.Size - 4}} {
		rings(centre[0], centre[1], "##.#.")
	}
	for _, y := range l.Alignment {
		for _, x := range l.Alignment {
			if !taken[l.At(x, y)] {
				rings(x, y, "#.#")
			}
		}
	}
	for i := range l.Size {
		fix(i, 6, i%2 == 0)
		fix(6, i, i%2 == 0)
	}
	for bit := 0; l.Version >= 7 && bit < 18; bit++ {
		x, y, dark := VersionModule(l.Version, bit)
		fix(x, y, dark)
		fix(y, x, dark)
	}
}

// placeFormat lists both copies of the format word, lowest bit first.
func (l *Layout) placeFormat(taken []bool) {
	around := [formatBits][2]int{{8, 0}, {8, 1}, {8, 2}, {8, 3}, {8, 4}, {8, 5}, {8, 7}, {8, 8},
		{7, 8}, {5, 8}, {4, 8}, {3, 8}, {2, 8}, {1, 8}, {0, 8}}
	for bit, p := range around {
		first, second := l.At(p[0], p[1]), l.At(l.Size-1-bit, 8)
		if bit >= 8 {
			second = l.At(8, l.Size-formatBits+bit)
		}
		l.format[0][bit], l.format[1][bit] = uint16(first), uint16(second)
		taken[first], taken[second] = true, true
	}
	taken[l.At(8, l.Size-8)] = true
}

// placeData snakes up and down pairs of columns, from the right.
func (l *Layout) placeData(taken []bool) {
	data, flips, n := make([]uint16, l.Size*l.Size), make([]byte, l.Size*l.Size), 0
	y, step := l.Size-1, -1
	for right := l.Size - 1; right > 0; right -= 2 {
		if right == 6 {
			right-- // the timing column
		}
		rightFlips, leftFlips := &maskPattern[right%6], &maskPattern[(right-1)%6]
		for ; y >= 0 && y < l.Size; y += step {
			at, row := l.At(right, y), uint(y)%12
			if !taken[at] {
				data[n], flips[n] = uint16(at), rightFlips[row]
				n++
			}
			if !taken[at-1] {
				data[n], flips[n] = uint16(at-1), leftFlips[row]
				n++
			}
		}
		y, step = y-step, -step
	}
	n = 8 * l.table.GetTotalCodewords()
	l.data, l.flips = data[:n], flips[:n]
}

// A mask flips the modules for which its rule is even.
var maskRules = [8]func(x, y int) int{
	func(x, y int) int { return x + y },
	func(_, y int) int { return y },
	func(x, _ int) int { return min(x%3, 1) },
	func(x, y int) int { return min((x+y)%3, 1) },
	func(x, y int) int { return y/2 + x/3 },
	func(x, y int) int { return min(x*y%6, 1) },
	func(x, y int) int { return x*y + x*y%3 },
	func(x, y int) int { return x + y + x*y%3 },
}

// maskPattern has a bit for each mask that flips a module. It repeats every 6 columns and 12 rows.
var maskPattern = func() (pattern [6][12]byte) {
	for x := range pattern {
		for y := range pattern[x] {
			for mask, rule := range maskRules {
				pattern[x][y] |= byte(1-rule(x, y)%2) << mask
			}
		}
	}
	return pattern
}()

// maskByte is what a mask adds to a codeword.
func (l *Layout) maskByte(mask, codeword int) byte {
	const lowBits, gather = 0x0101010101010101, 0x8040201008040201 // the product has them in its top byte
	return byte(binary.LittleEndian.Uint64(l.flips[8*codeword:]) >> (mask & 7) & lowBits * gather >> 56)
}

// mirror is the place of a module when rows and columns are swapped.
func (l *Layout) mirror(at uint16) int {
	return int(at)%l.Stride*l.Stride + int(at)/l.Stride
}
