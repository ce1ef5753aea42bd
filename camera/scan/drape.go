package scan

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
				m.shifts[at] = m.shiftOnto(p, x, y)
				m.reached[at], m.queue = true, append(m.queue, at)
			}
		}
	}
	for at := range m.nodes {
		smoothed := m.shifts[at].plus(m.shiftAround(at%m.side, at/m.side)).times(0.5)
		m.nodes[at] = m.nodes[at].plus(smoothed)
	}
}

// shiftOnto returns what moves a node onto the code's grid.
func (m *mesh) shiftOnto(p *plane, x, y int) point {
	a, shift := m.axesAt(x, y), m.shiftAround(x, y)
	for range 2 {
		off := gridOffset(p, axes{a.centre.plus(shift), a.across, a.down}.scaled(p.scale))
		shift = shift.plus(a.step(off.x, off.y))
		if off.squaredLength() < 0.02 {
			break
		}
	}
	return shift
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
			for i := range len(grays) - 2 {
				rise := float32(grays[i+2] - grays[i])
				weight += rise * rise
				if i%2 == 1 { // from one module's centre to the next
					miss += rise * float32(grays[i]+grays[i+2]-2*grays[i+1])
				}
			}
		}
		return clamp(0.75*miss/(weight+1), -0.4, 0.4)
	}
	return point{along(a), along(axes{a.centre, a.down, a.across})}
}
