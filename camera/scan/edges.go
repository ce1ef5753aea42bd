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
	mean := func(x int) {
		a, b := load8(upper, x), load8(lower, x)
		binary.LittleEndian.PutUint64(line[x:x+8:x+8], (a&b+(a^b)>>1&lowBits)>>1&lowBits)
	}
	for x := 0; x < width-8; x += 8 {
		mean(x)
	}
	mean(width - 8)
	binary.LittleEndian.PutUint64(e.line, 0x40*eachByte)
	binary.LittleEndian.PutUint64(line[width:], 0x40*eachByte)
}

// compare64 marks the light and the dark among 64 pixels, which start at line[reach].
func compare64(line []byte, reach int, margins uint64) (light, dark uint64) {
	const gather = 0x0002040810204081 // moves each byte's high bit into the top byte
	before, here, after := (*[64]byte)(line), (*[64]byte)(line[reach:]), (*[64]byte)(line[2*reach:])
	for x := 56; x >= 0; x -= 8 {
		around := (load8(before[:], x) + load8(after[:], x)) >> 1 & lowBits
		excess := load8(here[:], x) | highBits - around // 128 + the difference
		light = light<<8 | (excess&(excess|highBits-margins)&highBits)*gather>>56
		dark = dark<<8 | (^(excess|(excess&lowBits+margins))&highBits)*gather>>56
	}
	return light, dark
}

// noiseMargin picks a margin that the plane's noise seldom crosses, in the line's 7-bit levels.
func noiseMargin(p *plane) int {
	const side = 24
	var counts [32]int
	for j := range side {
		y := j * (p.height - 2) / side
		upper, lower := p.row(y), p.row(y+1)
		for i := range side {
			x := 2 + i*(p.width-5)/side
			sum := func(x int) int { return int(upper[x]) + int(lower[x]) }
			excess := 2*sum(x) - sum(x-2) - sum(x+2)
			counts[min(max(excess, -excess)/2, len(counts)-1)]++
		}
	}
	typical := 0 // in half gray levels
	for seen := counts[0]; seen < side*side*2/5; seen += counts[typical] {
		typical++
	}
	return clamp(int(float32(typical)*1+0.5), 2, 6)
}
