package scan

// cell is the side of the squares in which a frame is surveyed, in pixels.
const cell = 32

// survey says how much care each part of a frame needs. Most of a frame usually needs little.
//
// A plain cell has one shade, and is neither searched nor halved. A busy one may hold part of a
// large code. Only a textured one, where the shade goes back and forth, can hold a small code.
type survey struct {
	columns, rows  int
	shades         []shades // of each cell
	busy, textured cells
}

// cells is a set of cells.
type cells struct {
	marked []bool
	runs   [][]span // for each row of cells, in pixels
}

type shades struct{ darkest, lightest byte }

func (s shades) contrast() int { return int(s.lightest - s.darkest) }

func (s shades) with(o shades) shades {
	return shades{byte(min(int(s.darkest), int(o.darkest))), byte(max(int(s.lightest), int(o.lightest)))}
}

// span is a stretch of a row, from one column up to another.
type span struct{ from, to int }

// cover takes one rectangle of the frame to be textured, and the rest to be plain white.
func (s *survey) cover(frame *plane, across, down span) {
	s.columns, s.rows = (frame.width+cell-1)/cell, (frame.height+cell-1)/cell
	s.shades = resized(s.shades, s.columns*s.rows)
	for i := range s.shades {
		s.shades[i] = shades{255, 255}
	}
	across = span{max(across.from, 0) / cell * cell, min((across.to+cell-1)/cell*cell, frame.width)}
	for _, set := range [...]*cells{&s.busy, &s.textured} {
		set.marked, set.runs = resized(set.marked, len(s.shades)), resized(set.runs, s.rows)
		clear(set.marked)
		for y := range set.runs {
			set.runs[y] = set.runs[y][:0]
			if across.from < across.to && (y+1)*cell > down.from && y*cell < down.to {
				set.runs[y] = append(set.runs[y], across)
			}
		}
	}
}

// measure sorts the cells of a covered frame, erring by a cell towards more care.
func (s *survey) measure(frame *plane) {
	s.sampleShades(frame)
	limit := s.plainContrast()
	for y := range s.rows {
		rows := sampledRows(frame, y)
		for x := range s.columns {
			at := y*s.columns + x
			if x+1 < s.columns && y+1 < s.rows && s.contrast(at) > limit {
				s.mark(&s.busy, span{x, x + 2}, span{y, y + 2})
			}
			if s.shades[at].contrast() > limit && ripple(&rows, min(x*cell, frame.width-cell)) > limit*2/3 {
				s.mark(&s.textured, span{x - 1, x + 2}, span{y - 1, y + 2})
			}
		}
	}
	s.busy.findRuns(s.columns, frame.width)
	s.textured.findRuns(s.columns, frame.width)
}

func (s *survey) mark(set *cells, across, down span) {
	for y := max(down.from, 0); y < min(down.to, s.rows); y++ {
		for x := max(across.from, 0); x < min(across.to, s.columns); x++ {
			set.marked[y*s.columns+x] = true
		}
	}
}

func (c *cells) findRuns(columns, width int) {
	for y := range c.runs {
		runs := c.runs[y][:0]
		for x, marked := range c.marked[y*columns:][:columns] {
			if !marked {
				continue
			}
			if len(runs) == 0 || runs[len(runs)-1].to < x*cell {
				runs = append(runs, span{from: x * cell})
			}
			runs[len(runs)-1].to = min((x+1)*cell, width)
		}
		c.runs[y] = runs
	}
}

// sampledRows returns the four rows that stand for a row of cells. Each starts two pixels further
// in, so that no two of a cell's samples are in one column.
func sampledRows(frame *plane, y int) [4][]byte {
	top := min(y*cell, frame.height-cell)
	return [4][]byte{frame.row(top + 3), frame.row(top + 12)[2:], frame.row(top + 19)[4:], frame.row(top + 28)[6:]}
}

func fourSamples(row []byte, left int) (a, b, c, d int) {
	pixels := (*[25]byte)(row[left:])
	return int(pixels[0]), int(pixels[8]), int(pixels[16]), int(pixels[24])
}

// ripple is the furthest that a cell's shade goes and comes back, along a row or down a side.
// It is nothing on an edge or a slope.
func ripple(rows *[4][]byte, left int) (most int) {
	detour := func(a, b, c, d int) int { return max(a-b, b-a) + max(b-c, c-b) + max(c-d, d-c) - max(a-d, d-a) }
	var lefts, rights [4]int
	for i := range rows {
		a, b, c, d := fourSamples(rows[i], left)
		most, lefts[i], rights[i] = max(most, detour(a, b, c, d)), a, d
	}
	return max(most, detour(lefts[0], lefts[1], lefts[2], lefts[3]),
		detour(rights[0], rights[1], rights[2], rights[3])) / 2
}

func (s *survey) sampleShades(frame *plane) {
	for y := range s.rows {
		rows := sampledRows(frame, y)
		for x := range s.columns {
			left, darkest, lightest := min(x*cell, frame.width-cell), 255, 0
			for i := range rows {
				a, b, c, d := fourSamples(rows[i], left)
				darkest, lightest = min(darkest, min(a, b), min(c, d)), max(lightest, max(a, b), max(c, d))
			}
			s.shades[y*s.columns+x] = shades{byte(darkest), byte(lightest)}
		}
	}
}

// contrast is that of the block of four cells whose first is given.
func (s *survey) contrast(at int) int {
	block := s.shades[at].with(s.shades[at+1]).with(s.shades[at+s.columns].with(s.shades[at+s.columns+1]))
	return block.contrast()
}

// plainContrast is the most that noise explains, going by the frame's quieter cells.
// It is less in a dim or faded frame.
func (s *survey) plainContrast() int {
	const least, most = 12, 40
	var counts [256]int
	strongest := 0
	for _, shades := range s.shades {
		counts[shades.contrast()]++
		strongest = max(strongest, shades.contrast())
	}
	quiet := 0
	for seen := counts[0]; seen < len(s.shades)/3; seen += counts[quiet] {
		quiet++
	}
	return min(clamp(2*quiet+4, least, most), strongest/3)
}
