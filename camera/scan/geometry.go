package scan

import (
	"math"
	"slices"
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
	m.add([]float64{u, v, 1, 0, 0, 0, -u * x, -v * x}, x, weight)
	m.add([]float64{0, 0, 0, u, v, 1, -u * y, -v * y}, y, weight)
}

func (m *leastSquares) homography() (h homography) {
	for i, value := range m.solve(len(h)) {
		h[i] = float32(value)
	}
	return h
}
