package scan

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

type fixedPoint struct{ x, y int }

func (a point) fixed() fixedPoint { return fixedPoint{toFixed(a.x), toFixed(a.y)} }

func (a fixedPoint) plus(b fixedPoint) fixedPoint { return fixedPoint{a.x + b.x, a.y + b.y} }

// gray interpolates at a point in the plane's own pixels. The edge repeats outwards.
func (p *plane) gray(at point) float32 {
	return float32(p.grayFixed(toFixed(at.x-0.5), toFixed(at.y-0.5))) * (1.0 / grayUnit)
}

// grayUnit is one gray level in the result of grayFixed.
const grayUnit = 16

func (p *plane) grayFixed(x, y int) int32 {
	x, y = min(max(x, 0), (p.width-1)<<fixedBits-1), min(max(y, 0), (p.height-1)<<fixedBits-1)
	return blend(p.pix, p.stride, x, y)
}

// blend interpolates at a point that is inside the plane.
func blend(pix []byte, stride, x, y int) int32 {
	const one = 1 << fixedBits
	at := y>>fixedBits*stride + x>>fixedBits
	x, y = x&(one-1), y&(one-1)
	left := int(pix[at])*(one-y) + int(pix[at+stride])*y
	right := int(pix[at+1])*(one-y) + int(pix[at+stride+1])*y
	return int32(uint(left*(one-x)+right*x) >> (2*fixedBits - 4))
}

// holds reports whether blend may be used at a point.
func (p *plane) holds(x, y int) bool {
	return uint(x>>fixedBits) < uint(p.width-1) && uint(y>>fixedBits) < uint(p.height-1)
}

// line samples evenly spaced points, in grayUnits.
func (p *plane) line(out []int32, from, step point) {
	x, y, dx, dy := toFixed(from.x-0.5), toFixed(from.y-0.5), toFixed(step.x), toFixed(step.y)
	if last := len(out) - 1; p.holds(x, y) && p.holds(x+last*dx, y+last*dy) {
		pix, stride := p.pix, p.stride
		for i := range out {
			out[i] = blend(pix, stride, x, y)
			x, y = x+dx, y+dy
		}
		return
	}
	for i := range out {
		out[i] = p.grayFixed(x+i*dx, y+i*dy)
	}
}
