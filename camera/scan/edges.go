package scan

import (
	"encoding/binary"
	"math/bits"
)

// edgeFinder splits rows into light and dark runs, eight pixels at a time.
//
// There is no threshold. A pixel is light if it outshines the mean of the two
// pixels at a short reach on either side by a margin, dark if it falls short by
// that margin, and otherwise like the pixel before it. Shadow and glare do not
// matter to that, and it still sees a ring that blur has worn down to a ripple.
type edgeFinder struct {
	line  []byte // the row in 7 bits, which leaves each byte a bit for comparing
	edges []int32
}

const (
	eachByte = 0x0101010101010101
	highBits = 0x80 * eachByte
	lowBits  = 0x7f * eachByte
	linePad  = 8
)

// find returns where the runs of the mean of two rows begin, and last the row's
// end. The first run is light and may be empty.
func (e *edgeFinder) find(upper, lower []byte, reach, margin int) []int32 {
	width := len(upper)
	e.loadLine(upper, lower)
	e.edges = resized(e.edges, width+64+2)
	edges, n := e.edges, 1
	edges[0] = 0
	margins := uint64(margin) * eachByte
	carry := uint64(1)
	for x := 0; x < width; x += 64 {
		light, dark := compare64(e.line[linePad+x-reach:], reach, margins)
		// A carry starts at a light pixel and runs on until a dark one.
		var sum uint64
		sum, carry = bits.Add64(light, ^dark, carry)
		wasLight := sum ^ light ^ ^dark
		for changes := light&^wasLight | dark&wasLight; changes != 0; changes &= changes - 1 {
			edges[n] = int32(x + bits.TrailingZeros64(changes))
			n++
		}
	}
	for edges[n-1] >= int32(width) {
		n--
	}
	edges[n] = int32(width)
	return edges[:n+1]
}

// loadLine pads the row with middle gray, against which a code with no border still has an edge.
func (e *edgeFinder) loadLine(upper, lower []byte) {
	width := len(upper)
	e.line = resized(e.line, width+64+2*linePad)
	line := e.line[linePad:]
	x := 0
	for ; x+32 <= width; x += 32 {
		a, b, to := (*[32]byte)(upper[x:]), (*[32]byte)(lower[x:]), (*[32]byte)(line[x:])
		binary.LittleEndian.PutUint64(to[0:], mean7(load8(a[:], 0), load8(b[:], 0)))
		binary.LittleEndian.PutUint64(to[8:], mean7(load8(a[:], 8), load8(b[:], 8)))
		binary.LittleEndian.PutUint64(to[16:], mean7(load8(a[:], 16), load8(b[:], 16)))
		binary.LittleEndian.PutUint64(to[24:], mean7(load8(a[:], 24), load8(b[:], 24)))
	}
	for ; x < width; x++ {
		line[x] = byte(mean7(uint64(upper[x]), uint64(lower[x])))
	}
	binary.LittleEndian.PutUint64(e.line, 0x40*eachByte)
	binary.LittleEndian.PutUint64(line[width:], 0x40*eachByte)
}

// mean7 averages eight pairs of pixels into 7 bits each.
func mean7(a, b uint64) uint64 { return (a&b + (a^b)>>1&lowBits) >> 1 & lowBits }

// compare64 marks the light and the dark among 64 pixels, which start at line[reach].
func compare64(line []byte, reach int, margins uint64) (light, dark uint64) {
	before, here, after := (*[64]byte)(line), (*[64]byte)(line[reach:]), (*[64]byte)(line[2*reach:])
	// Word n leaves its verdicts in bit n of each byte.
	compare := func(x int) {
		around := (load8(before[:], x) + load8(after[:], x)) >> 1 & lowBits
		excess := load8(here[:], x) | highBits - around // 128 + the difference
		light = light>>1 | excess&(excess|highBits-margins)&highBits
		dark = dark>>1 | highBits&^(excess|(excess&lowBits+margins))
	}
	compare(0) // unrolled, so that the compiler drops the bounds checks
	compare(8)
	compare(16)
	compare(24)
	compare(32)
	compare(40)
	compare(48)
	compare(56)
	return transpose(light), transpose(dark)
}

// transpose swaps the rows and columns of 8 by 8 bits.
func transpose(x uint64) uint64 {
	t := (x ^ x>>7) & 0x00aa00aa00aa00aa
	x ^= t ^ t<<7
	t = (x ^ x>>14) & 0x0000cccc0000cccc
	x ^= t ^ t<<14
	t = (x ^ x>>28) & 0x00000000f0f0f0f0
	return x ^ t ^ t<<28
}

// noiseMargin picks a margin that the plane's noise seldom crosses, in the line's 7-bit levels.
func noiseMargin(p *plane) int {
	const most = 6
	side := clamp(min(p.width, p.height)/20, 7, 14)
	gap := (p.width - 5) / side
	var counts [32]int // of ripples, in half gray levels
	darkest, lightest, sharpest := 255, 0, 0
	for j := range side {
		y := j * (p.height - 2) / side
		upper, lower := p.row(y), p.row(y+1)
		for i := range side {
			x := 2 + i*gap
			sum := func(x int) int { return int(upper[x]) + int(lower[x]) }
			excess := 2*sum(x) - sum(x-2) - sum(x+2)
			ripple := max(excess, -excess) / 2
			counts[min(ripple, len(counts)-1)]++
			darkest, lightest = min(darkest, int(upper[x])), max(lightest, int(upper[x]))
			sharpest = max(sharpest, ripple)
		}
	}
	typical := 0
	for seen := counts[0]; seen < side*side*2/5; seen += counts[typical] {
		typical++
	}
	texture := min((lightest-darkest)/32, 4) // less in a dim or faded frame
	ringing := sharpest / 28                 // JPEG and sharpening put it beside strong edges
	return clamp(max(typical, texture, ringing), 1, most)
}
