package scan

import (
	"math"
	"slices"

	"github.com/pulse-qr/pulse-qr/camera/scan/internal/symbol"
)

// point is a place or a step: in the frame, where a pixel's centre is at +0.5,
// or in a code, where a module's centre is whole.
type point struct{ x, y float32 }

func (a point) plus(b point) point     { return point{a.x + b.x, a.y + b.y} }
func (a point) minus(b point) point    { return point{a.x - b.x, a.y - b.y} }
func (a point) times(k float32) point  { return point{a.x * k, a.y * k} }
func (a point) cross(b point) float32  { return a.x*b.y - a.y*b.x }
func (a point) squaredLength() float32 { return a.x*a.x + a.y*a.y }
func (a point) length() float32        { return sqrt(a.squaredLength()) }

func sqrt(x float32) float32 { return float32(math.Sqrt(float64(x))) }
func abs(x float32) float32  { return math.Float32frombits(math.Float32bits(x) &^ (1 << 31)) }

func clamp[T int | int32 | float32](x, low, high T) T { return min(max(x, low), high) }

// resized returns a slice of n elements, reusing the old one's memory and contents.
func resized[T any](s []T, n int) []T { return slices.Grow(s[:0], n)[:n] }

// axes is the grid near one place: that place, and a module's step across and down.
type axes struct{ centre, across, down point }

func (a axes) step(x, y float32) point {
	return point{a.across.x*x + a.down.x*y, a.across.y*x + a.down.y*y}
}

func (a axes) at(x, y float32) point { return a.centre.plus(a.step(x, y)) }

// modulesTo is the inverse of at.
func (a axes) modulesTo(p point) point {
	d := p.minus(a.centre)
	return point{d.cross(a.down), a.across.cross(d)}.times(1 / a.across.cross(a.down))
}

// pitch is the side of a module, in pixels.
func (a axes) pitch() float32 { return sqrt(abs(a.across.cross(a.down))) }

func (a axes) scaled(k float32) axes {
	return axes{a.centre.times(k), a.across.times(k), a.down.times(k)}
}

// turned rotates by quarter turns, each taking across to down.
func (a axes) turned(quarters int) axes {
	for range quarters & 3 {
		a.across, a.down = a.down, a.across.times(-1)
	}
	return a
}

// quad is a code's corners, clockwise from its top left.
type quad [4]point

func (q *quad) middle() point { return q[0].plus(q[2]).times(0.5) }

func (q *quad) contains(p point) bool {
	for i, corner := range q {
		if q[(i+1)%4].minus(corner).cross(p.minus(corner)) < 0 {
			return false
		}
	}
	return true
}

func (q *quad) bounds() (low, high point) {
	return point{min(q[0].x, q[1].x, q[2].x, q[3].x), min(q[0].y, q[1].y, q[2].y, q[3].y)},
		point{max(q[0].x, q[1].x, q[2].x, q[3].x), max(q[0].y, q[1].y, q[2].y, q[3].y)}
}

// crossing returns where a row enters and leaves. If it misses, from is above to.
func (q *quad) crossing(y float32) (from, to float32) {
	from, to = math.MaxInt16<<8, 0
	for i, a := range q {
		if b := q[(i+1)%4]; a.y < y != (b.y < y) {
			x := a.x + (y-a.y)*(b.x-a.x)/(b.y-a.y)
			from, to = min(from, x), max(to, x)
		}
	}
	return from, to
}

// homographies map the frame to the modules of the code with this outline, and back.
func (q *quad) homographies(version int) (toModules, toPixels homography) {
	var in, out leastSquares
	far := float32(symbol.Size(version)) - 0.5
	for i, module := range (quad{{-0.5, -0.5}, {far, -0.5}, {far, far}, {-0.5, far}}) {
		in.match(q[i], module, 1)
		out.match(module, q[i], 1)
	}
	return in.homography(), out.homography()
}

// leastSquares gathers linear equations in up to 8 unknowns.
type leastSquares [8][9]float64

func (m *leastSquares) add(terms []float64, value, weight float64) {
	for i, term := range terms {
		k, row := term*weight, &m[i]
		for j := i; j < len(terms); j++ {
			row[j] += k * terms[j]
		}
		row[8] += k * value
	}
}

// solve returns the first n unknowns. Only the upper triangle is kept, as the matrix is symmetric.
func (m leastSquares) solve(n int) (x [8]float64) {
	for i := range n {
		m[i][i] += 1e-9 // keeps a degenerate fit finite
		for row := i + 1; row < n; row++ {
			k := m[i][row] / m[i][i]
			for j := row; j < len(m[i]); j++ {
				m[row][j] -= k * m[i][j]
			}
		}
	}
	for i := n - 1; i >= 0; i-- {
		x[i] = m[i][8]
		for j := i + 1; j < n; j++ {
			x[i] -= m[i][j] * x[j]
		}
		x[i] /= m[i][i]
	}
	return x
}

// homography maps a flat code's modules to the frame.
type homography [8]float32

func (h *homography) at(p point) point {
	k := 1 / (h[6]*p.x + h[7]*p.y + 1)
	return point{(h[0]*p.x + h[1]*p.y + h[2]) * k, (h[3]*p.x + h[4]*p.y + h[5]) * k}
}

func (h *homography) axesAt(p point) axes {
	centre, k := h.at(p), 1/(h[6]*p.x+h[7]*p.y+1)
	return axes{
		centre,
		point{h[0], h[3]}.minus(centre.times(h[6])).times(k),
		point{h[1], h[4]}.minus(centre.times(h[7])).times(k),
	}
}

// match adds to a homography's equations that a module was seen at a pixel.
func (m *leastSquares) match(module, pixel point, weight float64) {
	u, v, x, y := float64(module.x), float64(module.y), float64(pixel.x), float64(pixel.y)
	// These are the equations (u v 1 0 0 0 -ux -vx) = x and (0 0 0 u v 1 -uy -vy) = y, less their zeros.
	for i, term := range [3]float64{u * weight, v * weight, weight} {
		xs, ys, byU, byV := &m[i], &m[3+i], term*u, term*v
		xs[0], xs[1], xs[2] = xs[0]+byU, xs[1]+byV, xs[2]+term
		ys[3], ys[4], ys[5] = xs[0], xs[1], xs[2]
		xs[6], xs[7], xs[8] = xs[6]-byU*x, xs[7]-byV*x, xs[8]+term*x
		ys[6], ys[7], ys[8] = ys[6]-byU*y, ys[7]-byV*y, ys[8]+term*y
		if i < 2 {
			both, square := &m[6+i], x*x+y*y
			both[6], both[7], both[8] = both[6]+byU*square, both[7]+byV*square, both[8]-term*square
		}
	}
}

func (m *leastSquares) homography() (h homography) {
	for i, value := range m.solve(len(h)) {
		h[i] = float32(value)
	}
	return h
}
