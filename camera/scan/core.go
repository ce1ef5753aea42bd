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

// window is how many columns a core is traced in: one bit each.
const window = 16

// blob is a patch of pixels.
type blob struct {
	box  image.Rectangle
	left int                // the window's first column
	rows [2 * window]uint16 // by y, modulo its length
}

// threshold returns the 7-bit level that parts the core from the light ring, if they differ enough.
func (h *rowHit) threshold(p *plane, margin int) (level uint64, ok bool) {
	if h.x < h.ring || h.x+h.ring >= p.width {
		return 0, false
	}
	// The hit is on the mean of two rows, and one may be just outside the core.
	if p.row(h.y + 1)[h.x]^h.invert < p.row(h.y)[h.x]^h.invert {
		h.y++
	}
	row := p.row(h.y)
	gray := func(x int) int { return int(row[x] ^ h.invert) }
	left, right := max(gray(h.x-h.ring), gray(h.x-h.ring+1)), max(gray(h.x+h.ring), gray(h.x+h.ring-1))
	contrast := min(left, right) - gray(h.x)
	return uint64(gray(h.x)+contrast*3/4+1) / 2, contrast >= 5*margin
}

// trace follows the dark patch at the hit up and down, and reports whether it
// could be a core: solid, compact, the right size, and joined to nothing else.
func (b *blob) trace(p *plane, h rowHit, margin int) bool {
	threshold, ok := h.threshold(p, margin)
	if !ok {
		return false
	}
	invert := uint64(h.invert) * eachByte
	widest, tallest := min(h.ring*3, window-1), min(h.ring*3+1, len(b.rows)-1)
	b.left = clamp(h.x-window/2, 0, p.width-window)
	top, bottom := h.y+1, h.y
	var columns uint16
	area, holes := 0, 0
	for _, step := range [2]int{-1, 1} {
		run, y := uint16(1)<<(h.x-b.left), h.y
		if step > 0 {
			run, y = b.rows[h.y%len(b.rows)], h.y+1
		}
		for ; uint(y) < uint(p.height); y += step {
			dark := darkBits((*[window]byte)(p.pix[y*p.stride+b.left:]), invert, threshold*eachByte)
			if run = grow(run, dark); run == 0 {
				break
			}
			b.rows[y%len(b.rows)], columns = run, columns|run
			area, holes = area+bits.OnesCount16(run), holes+bits.OnesCount16(run&^dark)
			top, bottom = min(top, y), max(bottom, y+1)
			if bits.OnesCount16(columns) > widest || bottom-top > tallest {
				return false
			}
		}
		if area == 0 {
			return false
		}
	}
	b.box = image.Rect(b.left+bits.TrailingZeros16(columns), top, b.left+bits.Len16(columns), bottom)
	width, height := b.box.Dx(), b.box.Dy()
	solid := 12*holes <= area && 5*area > 2*width*height
	compact := 2*width < 5*height && 2*height < 5*width
	return solid && compact && area >= 6 && 5*area > 4*h.ring*h.ring
}

// darkBits marks the pixels below a 7-bit threshold, which is repeated in each byte.
func darkBits(pixels *[window]byte, invert, threshold uint64) uint16 {
	const gather = 0x0002040810204081 // moves each byte's high bit into the top byte
	light := func(x int) uint64 {
		return (((load8(pixels[:], x)^invert)>>1 | highBits) - threshold) & highBits * gather >> 56
	}
	return ^uint16(light(0) | light(8)<<8)
}

// grow returns the span of the dark runs that touch the given one.
func grow(run, dark uint16) uint16 {
	touching := uint32(run & dark)
	if touching == 0 {
		return 0
	}
	first, last := touching&-touching, uint32(1)<<(bits.Len32(touching)-1)
	start := uint32(1) << bits.Len32(^uint32(dark)&(first-1))
	end := (uint32(dark) + last) &^ uint32(dark)
	return uint16(end - start)
}
