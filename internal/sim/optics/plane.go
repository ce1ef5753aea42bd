package optics

import (
	"image"
	"math"
	"slices"
)

// plane is linear light over part of the frame.
type plane struct {
	area image.Rectangle
	pix  []float32
}

func (p *plane) resize(area image.Rectangle) {
	n := area.Dx() * area.Dy()
	p.area, p.pix = area, slices.Grow(p.pix[:0], n)[:n]
}

// row repeats the first and last rows beyond the plane.
func (p *plane) row(y int) []float32 {
	y = min(max(y, p.area.Min.Y), p.area.Max.Y-1) - p.area.Min.Y
	return p.pix[y*p.area.Dx():][:p.area.Dx()]
}

// tap is a weight for the two pixels at plus and minus an offset.
type tap struct {
	dx, dy int
	weight float32
}

// convolve applies a symmetric kernel whose centre takes what the taps leave of 1.
func (p *plane) convolve(taps []tap, scratch *plane) {
	centre := float32(1)
	for _, t := range taps {
		centre -= 2 * t.weight
	}
	scratch.resize(p.area)
	for y := p.area.Min.Y; y < p.area.Max.Y; y++ {
		out := scratch.row(y)
		for x, light := range p.row(y) {
			out[x] = centre * light
		}
		for _, t := range taps {
			addPair(out, p.row(y+t.dy), p.row(y-t.dy), t.dx, t.weight)
		}
	}
	*p, *scratch = *scratch, *p
}

// addPair adds weight * (ahead[x+dx] + behind[x-dx]) to out, repeating the rows' ends.
func addPair(out, ahead, behind []float32, dx int, weight float32) {
	if dx < 0 {
		ahead, behind, dx = behind, ahead, -dx
	}
	n := len(out)
	dx = min(dx, n/2)
	for x := range dx {
		out[x] += weight * (ahead[x+dx] + behind[0])
		out[n-1-x] += weight * (ahead[n-1] + behind[n-1-x-dx])
	}
	out = out[dx : n-dx]
	ahead, behind = ahead[2*dx:][:len(out)], behind[:len(out)]
	for x := range out {
		out[x] += weight * (ahead[x] + behind[x])
	}
}

// blur applies a Gaussian.
func (p *plane) blur(sigma float64, scratch *plane) {
	if sigma < 0.2 {
		return
	}
	taps := make([]tap, 0, 32)
	total := float32(1)
	for d := 1; d <= int(2.5*sigma+0.8); d++ {
		weight := float32(math.Exp(-float64(d*d) / (2 * sigma * sigma)))
		taps, total = append(taps, tap{dx: d, weight: weight}), total+2*weight
	}
	for i := range taps {
		taps[i].weight /= total
	}
	p.convolve(taps, scratch)
	for i, t := range taps {
		taps[i].dx, taps[i].dy = 0, t.dx
	}
	p.convolve(taps, scratch)
}

// smear spreads the light evenly along the path moved during the exposure.
func (p *plane) smear(path vector, scratch *plane) {
	length := max(math.Abs(path.x), math.Abs(path.y))
	if length <= 1 {
		return
	}
	taps := make([]tap, 0, 32)
	for d := 1.0; d-0.5 < length/2; d++ {
		dx, dy := math.Round(d*path.x/length), math.Round(d*path.y/length)
		taps = append(taps, tap{int(dx), int(dy), float32(min(1, length/2-(d-0.5)) / length)})
	}
	p.convolve(taps, scratch)
}

// haloCell is the resolution of bloom, and about its radius, in pixels.
const haloCell = 8

// bloom moves a share of the light into a wide halo.
func (p *plane) bloom(share float64, halo, scratch *plane) {
	if share == 0 {
		return
	}
	w, h := p.area.Dx(), p.area.Dy()
	halo.resize(image.Rect(0, 0, w/haloCell+2, h/haloCell+2))
	for y := range halo.area.Dy() {
		cells := halo.row(y)
		clear(cells)
		for _, dy := range [...]int{-3, -1, 1, 3} {
			row := p.row(p.area.Min.Y + y*haloCell + dy)
			for x := range cells {
				for _, dx := range [...]int{-3, -1, 1, 3} {
					cells[x] += row[min(max(x*haloCell+dx, 0), w-1)] * float32(share) / 16
				}
			}
		}
	}
	halo.blur(1, scratch)
	kept := float32(1 - share)
	for y := range h {
		row, upper, lower := p.row(p.area.Min.Y+y), halo.row(y/haloCell), halo.row(y/haloCell+1)
		below := float32(y%haloCell) / haloCell
		for cell := 0; cell*haloCell < w; cell++ {
			glow := upper[cell] + below*(lower[cell]-upper[cell])
			step := (upper[cell+1] + below*(lower[cell+1]-upper[cell+1]) - glow) / haloCell
			for x := cell * haloCell; x < min((cell+1)*haloCell, w); x++ {
				row[x] = kept*row[x] + glow
				glow += step
			}
		}
	}
}
