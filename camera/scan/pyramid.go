package scan

import (
	"encoding/binary"
	"image"
)

// pyramid is the frame, halved again and again as needed. Averaging removes
// noise and the pixel grid of a screen, and brings big modules down to the few
// pixels that the search expects.
type pyramid struct {
	planes [12]plane
	built  int
	depth  int // how many planes could hold a code
	survey
	surveyed bool // the survey is of the whole frame
}

func (p *pyramid) load(frame *image.Gray) {
	size := frame.Rect.Size()
	p.planes[0] = plane{frame.Pix, size.X, size.Y, frame.Stride, 1}
	p.built, p.depth, p.surveyed = 1, 1, false
	for p.depth < len(p.planes) && min(size.X, size.Y)>>p.depth >= smallestCode*3/2 {
		p.depth++
	}
}

// focus leaves all but the surroundings of one code blank in the smaller planes.
func (p *pyramid) focus(c *code) {
	margin := 12 * c.finders[topLeft].pitch()
	low, high := c.outline.bounds()
	p.cover(&p.planes[0], span{int(low.x - margin), int(high.x + margin)},
		span{int(low.y - margin), int(high.y + margin)})
	p.built, p.surveyed = 1, false
}

// widen makes the smaller planes show the whole frame.
func (p *pyramid) widen() {
	if p.surveyed {
		return
	}
	whole := &p.planes[0]
	p.cover(whole, span{0, whole.width}, span{0, whole.height})
	if !p.small() && min(whole.width, whole.height) >= 2*cell {
		p.measure(whole)
	}
	p.built, p.surveyed = 1, true
}

func (p *pyramid) level(n int) *plane {
	for ; p.built <= n; p.built++ {
		p.halve(p.built)
	}
	return &p.planes[n]
}

// small reports whether even the hardest search of the frame is cheap.
func (p *pyramid) small() bool { return p.planes[0].width*p.planes[0].height < 400*400 }

// near reports whether a place is in the frame, or within a few modules of it.
func (p *pyramid) near(a axes) bool {
	margin, whole := 10*a.pitch(), &p.planes[0]
	return min(a.centre.x, a.centre.y, float32(whole.width)-a.centre.x, float32(whole.height)-a.centre.y) > -margin
}

// forPitch returns the smallest plane in which such modules are still distinct.
func (p *pyramid) forPitch(pitch float32) *plane {
	n := 0
	for ; pitch > 5 && n+1 < p.depth; n++ {
		pitch /= 2
	}
	return p.level(n)
}

// halve makes a plane from the one before. A plain cell just gets its shade.
func (p *pyramid) halve(level int) {
	source, out := &p.planes[level-1], &p.planes[level]
	width, height := source.width/2, source.height/2
	*out = plane{resized(out.pix, width*height), width, height, width, source.scale / 2}
	side := cell >> level
	for y := range height {
		row, upper, lower := out.row(y), source.row(2*y), source.row(2*y+1)
		if side < 8 || p.small() {
			halveRow(row, upper, lower)
			continue
		}
		if y%side == 0 {
			paintShades(row, p.shades[y/side*p.columns:][:p.columns], side)
		} else {
			copy(row, out.row(y-1))
		}
		runs := p.busy.runs[y/side]
		if level == 1 && y%2 == 1 { // large modules can do with half the rows
			runs = p.textured.runs[y/side]
		}
		for _, run := range runs {
			from, to := run.from>>level, run.to>>level
			halveRow(row[from:to], upper[2*from:], lower[2*from:])
		}
	}
}

// paintShades gives each cell's pixels in a row its middle shade. The side is a multiple of 8.
func paintShades(row []byte, cells []shades, side int) {
	var word [8]byte
	for i, c := range cells {
		binary.LittleEndian.PutUint64(word[:], (uint64(c.darkest)+uint64(c.lightest))/2*eachByte)
		for x := i * side; x < min((i+1)*side, len(row)); x += len(word) {
			copy(row[x:], word[:])
		}
	}
}

func halveRow(out, upper, lower []byte) {
	x := 0
	for ; x+16 <= len(out); x += 16 {
		a, b, to := (*[32]byte)(upper[2*x:]), (*[32]byte)(lower[2*x:]), (*[16]byte)(out[x:])
		binary.LittleEndian.PutUint32(to[0:], halve8(load8(a[:], 0), load8(b[:], 0)))
		binary.LittleEndian.PutUint32(to[4:], halve8(load8(a[:], 8), load8(b[:], 8)))
		binary.LittleEndian.PutUint32(to[8:], halve8(load8(a[:], 16), load8(b[:], 16)))
		binary.LittleEndian.PutUint32(to[12:], halve8(load8(a[:], 24), load8(b[:], 24)))
	}
	for ; x+4 <= len(out); x += 4 {
		binary.LittleEndian.PutUint32(out[x:], halve8(load8(upper, 2*x), load8(lower, 2*x)))
	}
	for ; x < len(out); x++ {
		out[x] = upper[2*x]/4 + upper[2*x+1]/4 + lower[2*x]/4 + lower[2*x+1]/4
	}
}

// halve8 averages two rows of eight pixels into four.
func halve8(a, b uint64) uint32 {
	const even = 0x00ff00ff00ff00ff
	const sixBits = 0x3f * eachByte
	columns := a>>2&sixBits + b>>2&sixBits // four quarters fit in a byte
	pairs := (columns + columns>>8) & even
	// Each product copies every byte upwards, which closes the gaps between them.
	return uint32(pairs * 0x101 & 0x00ffff0000ffff00 * 0x10001 >> 24)
}

// load8 reads eight pixels as one word.
func load8(row []byte, x int) uint64 { return binary.LittleEndian.Uint64(row[x : x+8 : x+8]) }
