package scan

import "github.com/pulse-qr/pulse-qr/camera/scan/internal/symbol"

// tile is the spacing of a mesh's nodes, in modules. Every size of code is a multiple of it, plus one.
const tile = 4

// mesh holds where every fourth module is in the frame. Those between are interpolated.
type mesh struct {
	layout *symbol.Layout
	side   int
	nodes  []point
	fixed  []fixedPoint // the nodes, while a plane is sampled

	// For moving the nodes.
	shifts  []point
	reached []bool
	queue   []int
}

func (m *mesh) lay(layout *symbol.Layout, s *surface) {
	m.layout, m.side = layout, layout.Size/tile+1
	m.nodes = m.nodes[:0]
	for y := range m.side {
		bend := s.bendAlong(float32(y * tile))
		for x := range m.side {
			m.nodes = append(m.nodes, s.onRow(&bend, point{float32(x * tile), float32(y * tile)}))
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
	m.fixed = resized(m.fixed, len(m.nodes))
	for i, node := range m.nodes {
		m.fixed[i] = node.times(p.scale).minus(point{0.5, 0.5}).fixed()
	}
	var flip int32 // turns light into darkness
	if ink > 0 {
		flip = 256*grayUnit - 1
	}
	size := m.layout.Size
	for y := range size {
		above := min(y/tile, m.side-2)
		upper, lower := m.fixed[above*m.side:][:m.side], m.fixed[(above+1)*m.side:][:m.side]
		sampleRow(grid[m.layout.At(0, y):][:size], p, upper, lower, y-above*tile, flip)
	}
}

// sampleRow samples the modules that lie a number of rows below one row of nodes.
func sampleRow(row []int32, p *plane, upper, lower []fixedPoint, below int, flip int32) {
	const tileBits = 2
	node := func(i int) (x, y int) {
		a, b := upper[i], lower[i]
		return a.x + (b.x-a.x)*below>>tileBits, a.y + (b.y-a.y)*below>>tileBits
	}
	pix, stride := p.pix, p.stride
	x, y := node(0)
	for i := 1; i < len(upper); i++ {
		nextX, nextY := node(i)
		dx, dy, out := (nextX-x)>>tileBits, (nextY-y)>>tileBits, (*[tile]int32)(row[(i-1)*tile:])
		if p.holds(x, y) && p.holds(x+3*dx, y+3*dy) {
			out[0] = blend(pix, stride, x, y) ^ flip
			out[1] = blend(pix, stride, x+dx, y+dy) ^ flip
			out[2] = blend(pix, stride, x+2*dx, y+2*dy) ^ flip
			out[3] = blend(pix, stride, x+3*dx, y+3*dy) ^ flip
		} else {
			for j := range out {
				out[j] = p.grayFixed(x+j*dx, y+j*dy) ^ flip
			}
		}
		x, y = nextX, nextY
	}
	row[len(row)-1] = p.grayFixed(x, y) ^ flip
}
