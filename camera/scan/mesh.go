package scan

import "github.com/pulse-qr/pulse-qr/camera/scan/internal/symbol"

// tile is the spacing of a mesh's nodes, in modules. Every size of code is a multiple of it, plus one.
const tile = 4

// mesh holds where every fourth module is in the frame. Those between are interpolated.
type mesh struct {
	layout *symbol.Layout
	side   int
	nodes  []point

	// For moving the nodes.
	shifts  []point
	reached []bool
	queue   []int
}

func (m *mesh) lay(layout *symbol.Layout, s *surface) {
	m.layout, m.side = layout, layout.Size/tile+1
	m.nodes = m.nodes[:0]
	for y := range m.side {
		for x := range m.side {
			m.nodes = append(m.nodes, s.at(point{float32(x * tile), float32(y * tile)}))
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
