package scan

// cell is the side of the squares in which a frame is surveyed, in pixels.
const cell = 32

// survey says which parts of a frame are too plain to hold any of a code.
// They are neither searched nor halved, which on a bare background is most of the work.
type survey struct {
	columns, rows int
	shades        []shades // of each cell
	busy          []bool
	runs          [][]span // of busy cells in each row of cells, in pixels
}

type shades struct{ darkest, lightest byte }

func (s shades) with(o shades) shades {
	return shades{byte(min(int(s.darkest), int(o.darkest))), byte(max(int(s.lightest), int(o.lightest)))}
}

// span is a stretch of a row, from one column up to another.
type span struct{ from, to int }

// cover takes one rectangle of the frame to be busy, and the rest to be plain white.
func (s *survey) cover(frame *plane, across, down span) {
	s.columns, s.rows = (frame.width+cell-1)/cell, (frame.height+cell-1)/cell
	s.shades, s.runs = resized(s.shades, s.columns*s.rows), resized(s.runs, s.rows)
	for i := range s.shades {
		s.shades[i] = shades{255, 255}
	}
	across = span{max(across.from, 0) / cell * cell, min((across.to+cell-1)/cell*cell, frame.width)}
	for y := range s.runs {
		s.runs[y] = s.runs[y][:0]
		if across.from < across.to && (y+1)*cell > down.from && y*cell < down.to {
			s.runs[y] = append(s.runs[y], across)
		}
	}
}

// measure finds the busy cells: those in a block of four whose shades differ by more than noise.
func (s *survey) measure(frame *plane) {
	s.cover(frame, span{0, frame.width}, span{0, frame.height})
	if frame.width*frame.height < smallPicture || min(frame.width, frame.height) < 2*cell {
		return
	}
	s.sampleShades(frame)
	limit := s.plainContrast()
	s.busy = resized(s.busy, len(s.shades))
	clear(s.busy)
	for y := range s.rows - 1 {
		for at := y * s.columns; at < (y+1)*s.columns-1; at++ {
			if s.contrast(at) > limit {
				s.busy[at], s.busy[at+1], s.busy[at+s.columns], s.busy[at+s.columns+1] = true, true, true, true
			}
		}
	}
	for y := range s.runs {
		runs := s.runs[y][:0]
		for x, busy := range s.busy[y*s.columns:][:s.columns] {
			if !busy {
				continue
			}
			if len(runs) == 0 || runs[len(runs)-1].to < x*cell {
				runs = append(runs, span{from: x * cell})
			}
			runs[len(runs)-1].to = min((x+1)*cell, frame.width)
		}
		s.runs[y] = runs
	}
}

// sampleShades looks at 16 pixels of each cell, no two in one column.
func (s *survey) sampleShades(frame *plane) {
	for y := range s.rows {
		top := min(y*cell, frame.height-cell)
		rows := [4][]byte{frame.row(top + 3), frame.row(top + 12), frame.row(top + 19), frame.row(top + 28)}
		for x := range s.columns {
			left, darkest, lightest := min(x*cell, frame.width-cell), 255, 0
			for i, row := range &rows {
				pixels := (*[25]byte)(row[left+2*i:])
				a, b, c, d := int(pixels[0]), int(pixels[8]), int(pixels[16]), int(pixels[24])
				darkest, lightest = min(darkest, min(a, b), min(c, d)), max(lightest, max(a, b), max(c, d))
			}
			s.shades[y*s.columns+x] = shades{byte(darkest), byte(lightest)}
		}
	}
}

// contrast is that of the block of four cells whose first is given.
func (s *survey) contrast(at int) int {
	block := s.shades[at].with(s.shades[at+1]).with(s.shades[at+s.columns].with(s.shades[at+s.columns+1]))
	return int(block.lightest - block.darkest)
}

// plainContrast is the most that noise explains, going by the frame's quieter cells.
// It is less in a dim or faded frame.
func (s *survey) plainContrast() int {
	const least, most = 12, 40
	var counts [256]int
	strongest := 0
	for _, shades := range s.shades {
		counts[shades.lightest-shades.darkest]++
		strongest = max(strongest, int(shades.lightest-shades.darkest))
	}
	quiet := 0
	for seen := counts[0]; seen < len(s.shades)/3; seen += counts[quiet] {
		quiet++
	}
	return min(clamp(2*quiet+4, least, most), strongest/3)
}
