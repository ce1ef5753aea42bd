package scan

import (
	"encoding/binary"
	"image"
)

// smallestCode is the side of a version 1 code at one pixel a module.
const smallestCode = 21

// plane is the frame at one scale.
type plane struct {
	pix                   []byte
	width, height, stride int
	scale                 float32 // its pixels for each of the frame's
}

func (p *plane) row(y int) []byte { return p.pix[y*p.stride:][:p.width] }

// Fixed-point coordinates have 12 bits of fraction, and pixel centres are whole.
const fixedBits = 12

func toFixed(x float32) int { return int(x * (1 << fixedBits)) }

// gray interpolates at a point in the plane's own pixels. The edge repeats outwards.
func (p *plane) gray(at point) float32 {
	return float32(p.grayFixed(toFixed(at.x-0.5), toFixed(at.y-0.5))) * (1.0 / grayUnit)
}

// nearest returns the pixel at a point, if the point is in the plane.
func (p *plane) nearest(at point) (float32, bool) {
	x, y := int(at.x), int(at.y)
	if uint(x) >= uint(p.width) || uint(y) >= uint(p.height) {
		return 0, false
	}
	return float32(p.pix[y*p.stride+x]), true
}

// grayUnit is one gray level in the result of grayFixed.
const grayUnit = 16

func (p *plane) grayFixed(x, y int) int32 {
	x, y = min(max(x, 0), (p.width-1)<<fixedBits-1), min(max(y, 0), (p.height-1)<<fixedBits-1)
	at := y>>fixedBits*p.stride + x>>fixedBits
	return blend(p.pix[at:at+2:at+2], p.pix[at+p.stride:at+p.stride+2:at+p.stride+2], x, y)
}

func blend(upper, lower []byte, x, y int) int32 {
	const one = 1 << fixedBits
	x, y = x&(one-1), y&(one-1)
	left := int(upper[0])*(one-y) + int(lower[0])*y
	right := int(upper[1])*(one-y) + int(lower[1])*y
	return int32((left*(one-x) + right*x) >> (2*fixedBits - 4))
}

// line samples evenly spaced points, in grayUnits.
func (p *plane) line(out []int32, from, step point) {
	x, y, dx, dy := toFixed(from.x-0.5), toFixed(from.y-0.5), toFixed(step.x), toFixed(step.y)
	pix, stride := p.pix, p.stride
	for i := range out {
		if column, row := x>>fixedBits, y>>fixedBits; uint(column) < uint(p.width-1) && uint(row) < uint(p.height-1) {
			at := row*stride + column
			out[i] = blend(pix[at:at+2:at+2], pix[at+stride:at+stride+2:at+stride+2], x, y)
		} else {
			out[i] = p.grayFixed(x, y)
		}
		x, y = x+dx, y+dy
	}
}

// pyramid is the frame, halved again and again as needed. Averaging removes
// noise and the pixel grid of a screen, and brings big modules down to the few
// pixels that the search expects.
type pyramid struct {
	planes [12]plane
	built  int
	depth  int // how many planes could hold a code
}

func (p *pyramid) load(frame *image.Gray) {
	size := frame.Rect.Size()
	p.planes[0] = plane{frame.Pix, size.X, size.Y, frame.Stride, 1}
	p.built, p.depth = 1, 1
	for p.depth < len(p.planes) && min(size.X, size.Y)>>p.depth >= smallestCode*3/2 {
		p.depth++
	}
}

func (p *pyramid) level(n int) *plane {
	for ; p.built <= n; p.built++ {
		p.planes[p.built].halve(&p.planes[p.built-1])
	}
	return &p.planes[n]
}

// forPitch returns the smallest plane in which such modules are still distinct.
func (p *pyramid) forPitch(pitch float32) *plane {
	n := 0
	for ; pitch > 5 && n+1 < p.depth; n++ {
		pitch /= 2
	}
	return p.level(n)
}

func (p *plane) halve(source *plane) {
	width, height := source.width/2, source.height/2
	*p = plane{resized(p.pix, width*height), width, height, width, source.scale / 2}
	for y := range height {
		halveRow(p.row(y), source.row(2*y), source.row(2*y+1))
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
	for ; x < len(out); x++ {
		out[x] = byte((int(upper[2*x]) + int(upper[2*x+1]) + int(lower[2*x]) + int(lower[2*x+1]) + 2) / 4)
	}
}

// halve8 averages two rows of eight pixels into four.
func halve8(a, b uint64) uint32 {
	const even = 0x00ff00ff00ff00ff
	columns := a | b - (a^b)>>1&lowBits
	pairs := (columns&even + columns>>8&even) >> 1 & even
	pairs |= pairs >> 8
	return uint32(pairs&0xffff | pairs>>16&0xffff0000)
}

// load8 reads eight pixels as one word.
func load8(row []byte, x int) uint64 { return binary.LittleEndian.Uint64(row[x : x+8 : x+8]) }
