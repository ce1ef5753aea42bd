package scan

import "github.com/pulse-qr/pulse-qr/camera/scan/internal/symbol"

// tile is the spacing of a mesh's nodes, in modules. Every size of code is a multiple of it, plus one.
const tile = 4

// mesh holds where every fourth module is in the frame. Those between are interpolated.
type mesh struct {
	layout *symbol.Layout
	side   int
	nodes  []point
	bends  []anchor

	shifts  []point
	reached []bool
	queue   []int
}

func (m *mesh) lay(layout *symbol.Layout, h *homography, bends []anchor) {
	m.layout, m.side = layout, layout.Size/tile+1
	m.nodes = m.nodes[:0]
	for y := range m.side {
		for x := range m.side {
			module := point{float32(x * tile), float32(y * tile)}
			m.nodes = append(m.nodes, h.at(module).plus(bend(bends, module)))
		}
	}
}

func (m *mesh) axesAt(x, y int) axes {
	left, right, up, down := max(x-1, 0), min(x+1, m.side-1), max(y-1, 0), min(y+1, m.side-1)
	return axes{
		m.nodes[y*m.side+x],
		m.nodes[y*m.side+right].minus(m.nodes[y*m.side+left]).times(1 / float32(tile*(right-left))),
		m.nodes[down*m.side+x].minus(m.nodes[up*m.side+x]).times(1 / float32(tile*(down-up))),
	}
}

func (m *mesh) outline() quad {
	far := m.side - 1
	return quad{m.axesAt(0, 0).at(-0.5, -0.5), m.axesAt(far, 0).at(0.5, -0.5),
		m.axesAt(far, far).at(0.5, 0.5), m.axesAt(0, far).at(-0.5, 0.5)}
}

// sample fills a grid with each module's darkness in grayUnits, for either colour of ink.
func (m *mesh) sample(grid []int32, p *plane, ink float32) {
	size := m.layout.Size
	for y := range size {
		above := min(y/tile, m.side-2)
		upper, lower := m.nodes[above*m.side:][:m.side], m.nodes[(above+1)*m.side:][:m.side]
		below := float32(y-above*tile) / tile * p.scale
		node := func(x int) point { return upper[x].times(p.scale - below).plus(lower[x].times(below)) }
		row, from := grid[m.layout.At(0, y):][:size], node(0)
		for x := 1; x < m.side; x++ {
			to, count := node(x), tile
			if x == m.side-1 {
				count++
			}
			p.line(row[(x-1)*tile:][:count], from, to.minus(from).times(1.0/tile))
			from = to
		}
		if ink > 0 {
			for x, gray := range row {
				row[x] = 255*grayUnit - gray
			}
		}
	}
}

// drape bends the mesh onto a code that is not flat. It spreads outwards from
// the finders: each node starts from its neighbours' shift, and is then
// corrected by the edges between the modules around it.
func (m *mesh) drape(p *plane, c *corners) {
	m.shifts, m.reached, m.queue = resized(m.shifts, len(m.nodes)), resized(m.reached, len(m.nodes)), m.queue[:0]
	clear(m.reached)
	for corner, f := range c.finders {
		if corner == c.guessed {
			continue
		}
		centre := centreOf(corner, m.layout.Version)
		x, y := int(centre.x+2)/tile, int(centre.y+2)/tile
		at := y*m.side + x
		m.shifts[at] = f.at(float32(x*tile)-centre.x, float32(y*tile)-centre.y).minus(m.nodes[at])
		m.reached[at], m.queue = true, append(m.queue, at)
	}
	for next := 0; next < len(m.queue); next++ {
		x, y := m.queue[next]%m.side, m.queue[next]/m.side
		for _, d := range [...][2]int{{1, 0}, {0, 1}, {-1, 0}, {0, -1}} {
			x, y := x+d[0], y+d[1]
			if at := y*m.side + x; min(x, y) >= 0 && max(x, y) < m.side && !m.reached[at] {
				a, shift := m.axesAt(x, y), m.shiftAround(x, y)
				for range 2 {
					off := gridOffset(p, axes{a.centre.plus(shift), a.across, a.down}.scaled(p.scale))
					shift = shift.plus(a.step(off.x, off.y))
					if off.squaredLength() < 0.02 {
						break
					}
				}
				m.shifts[at], m.reached[at], m.queue = shift, true, append(m.queue, at)
			}
		}
	}
	for at := range m.nodes {
		smoothed := m.shifts[at].plus(m.shiftAround(at%m.side, at/m.side)).times(0.5)
		m.nodes[at] = m.nodes[at].plus(smoothed)
	}
}

// shiftAround is the mean shift of the nodes reached so far, at and around one.
func (m *mesh) shiftAround(x, y int) (sum point) {
	var count float32
	for j := max(y-1, 0); j <= min(y+1, m.side-1); j++ {
		for i := max(x-1, 0); i <= min(x+1, m.side-1); i++ {
			if m.reached[j*m.side+i] {
				sum, count = sum.plus(m.shifts[j*m.side+i]), count+1
			}
		}
	}
	return sum.times(1 / count)
}

// gridOffset measures how far the modules lie from the axes, up to half of one.
// Where two neighbours differ, the point between them should be halfway in gray.
func gridOffset(p *plane, a axes) point {
	along := func(a axes) float32 {
		var miss, weight float32
		var grays [11]int32
		for y := float32(-2); y <= 2; y++ {
			p.line(grays[:], a.at(-2.5, y), a.across.times(0.5))
			for i := 1; i+2 < len(grays); i += 2 {
				rise := float32(grays[i+2] - grays[i])
				miss += rise * float32(grays[i]+grays[i+2]-2*grays[i+1])
				weight += rise * rise
			}
			for i := 0; i+2 < len(grays); i += 2 {
				rise := float32(grays[i+2] - grays[i])
				weight += rise * rise
			}
		}
		return clamp(0.6*miss/(weight+1), -0.4, 0.4)
	}
	return point{along(a), along(axes{a.centre, a.down, a.across})}
}
