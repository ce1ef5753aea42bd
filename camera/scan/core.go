package scan

import (
	"image"
	"math/bits"
)

// rowHit is a place where one row looks like a cut through a finder.
type rowHit struct {
	x, y   int
	ring   int  // from the centre to the middle of the light ring
	invert byte // 0xff for a light code on dark
}

// A core is traced in a window of columns, one bit each.
const (
	window   = 16
	rowsKept = 32
)

// blob is a patch of pixels.
type blob struct {
	box  image.Rectangle
	left int              // the window's first column
	rows [rowsKept]uint32 // by y, modulo its length
}

// threshold returns the 7-bit level that parts the core from the light ring, if the hit may be on a core.
func (h *rowHit) threshold(p *plane, margin int) (uint64, bool) {
	if h.x < h.ring || h.x+h.ring >= p.width {
		return 0, false
	}
	// The hit is on the mean of two rows, and one may be just outside the core.
	row, below := p.pix[h.y*p.stride:][:p.width], p.pix[(h.y+1)*p.stride:][:p.width]
	if below[h.x]^h.invert < row[h.x]^h.invert {
		h.y, row = h.y+1, below
	}
	gray := func(x int) int { return int(row[x] ^ h.invert) }
	left, right := max(gray(h.x-h.ring), gray(h.x-h.ring+1)), max(gray(h.x+h.ring), gray(h.x+h.ring-1))
	contrast := min(left, right) - gray(h.x)
	if contrast < 5*margin {
		return 0, false
	}
	// Halfway suits a sharp pattern. Blur, which lightens the dark ring, shrinks the core too.
	outer := (3*h.ring + 1) / 2
	faded := min(gray(max(h.x-outer, 0)), gray(min(h.x+outer, len(row)-1))) - gray(h.x)
	level := gray(h.x) + contrast/2 + clamp(faded, 0, contrast*3/4)/3 + 1
	// A core is three modules tall, so it goes on for one above or below. Most hits end sooner.
	shade := func(x, y int) int { return int(p.pix[clamp(y, 0, p.height-1)*p.stride+x] ^ h.invert) }
	reach, side := h.ring*2/5, h.ring/4
	lighter := func(y int) int { return max(shade(h.x-side, y), shade(h.x+side, y)) }
	return uint64(level) / 2, min(lighter(h.y-reach), lighter(h.y+reach)) < level
}

// trace follows the dark patch at the hit up and down, and reports whether it
// could be a core: solid, compact, the right size, and joined to nothing else.
func (b *blob) trace(p *plane, h rowHit, margin int) bool {
	threshold, ok := h.threshold(p, margin)
	if !ok {
		return false
	}
	invert := uint64(h.invert) * eachByte
	b.left = clamp(h.x-window/2, 0, p.width-window)
	seed, reach := uint32(1)<<(h.x-b.left), uint(h.ring*3/2+1)&15
	tooWide, tallest := ^(seed<<1<<reach - max(seed>>reach, 1)), h.ring*5/2+2
	lightRing := seed<<(h.ring&15) | seed>>(h.ring&15)
	top, bottom := h.y+1, h.y
	for _, step := range [2]int{-1, 1} {
		run, y := seed, h.y
		if step > 0 {
			run, y = b.rows[uint(h.y)%rowsKept], h.y+1
		}
		for ; uint(y) < uint(p.height); y += step {
			dark := darkBits((*[window]byte)(p.pix[y*p.stride+b.left:]), invert, threshold*eachByte)
			run = grow(run, dark)
			bridged := run&lightRing == lightRing
			if run == 0 || bridged && y != h.y && b.hairline(p, y, step, invert, threshold) {
				break
			}
			b.rows[uint(y)%rowsKept] = run & dark
			top, bottom = min(top, y), max(bottom, y+1)
			if bridged || run&tooWide != 0 || bottom-top > tallest {
				return false
			}
		}
		if top >= bottom {
			return false
		}
	}
	return b.measure(top, bottom, h.ring)
}

// hairline reports whether a row has nothing dark beyond it, where the core is. A terminal with extra line height
// draws such a line along a core's edge, which joins it to the outer ring.
func (b *blob) hairline(p *plane, y, step int, invert, threshold uint64) bool {
	if uint(y+step) >= uint(p.height) {
		return false
	}
	beyond := darkBits((*[window]byte)(p.pix[(y+step)*p.stride+b.left:]), invert, threshold*eachByte)
	return beyond&b.rows[uint(y-step)%rowsKept] == 0
}

// measure sets the box, and reports whether the rows in it make a core's shape.
func (b *blob) measure(top, bottom, ring int) bool {
	var columns uint32
	area, spanned := 0, 0
	for y := top; y < bottom; y++ {
		row := b.rows[uint(y)%rowsKept]
		columns |= row
		area, spanned = area+bits.OnesCount32(row), spanned+bits.Len32(row)-bits.TrailingZeros32(row)
	}
	b.box = image.Rect(b.left+bits.TrailingZeros32(columns), top, b.left+bits.Len32(columns), bottom)
	width, height := b.box.Dx(), b.box.Dy()
	solid := 12*area >= 11*spanned && 5*area > 2*width*height
	compact := width < window && 2*width < 5*height && 2*height < 5*width
	return solid && compact && area >= 6 && 5*area > 4*ring*ring
}

// darkBits marks the pixels below a 7-bit threshold, which is repeated in each byte.
func darkBits(pixels *[window]byte, invert, threshold uint64) uint32 {
	const gather = 0x0002040810204081 // moves each byte's high bit into the top byte
	light := func(x int) uint64 {
		return (((load8(pixels[:], x)^invert)>>1 | highBits) - threshold) & highBits * gather >> 56
	}
	return uint32(light(0)|light(8)<<8) ^ (1<<window - 1)
}

// grow returns the span of the dark runs that touch the given one.
func grow(run, dark uint32) uint32 {
	touching := run & dark
	if touching == 0 {
		return 0
	}
	// Adding a run's bit carries to the run's end. Nothing carries downwards, so the start is counted.
	end := (dark + touching) &^ dark
	below := ^dark & (touching&-touching - 1)
	return 1<<((bits.Len32(end)-1)&31) - 1<<(bits.Len32(below)&31)
}
