package scan

// tileSums holds a sum over the 4x4 modules around each node of a mesh.
type tileSums struct {
	side          int
	sums, scratch []float32
}

// gather sums the products of two grids, one of which must be zero in its margins.
func (t *tileSums) gather(a, b []int32, stride int) *tileSums {
	t.side = stride / tile
	t.sums = resized(t.sums, t.side*t.side)
	clear(t.sums)
	for y := range t.side * tile {
		rowA, rowB, sums := a[y*stride:][:stride], b[y*stride:][:stride], t.sums[y/tile*t.side:][:t.side]
		for x := range sums {
			p, q := (*[tile]int32)(rowA[x*tile:]), (*[tile]int32)(rowB[x*tile:])
			sums[x] += float32(p[0]*q[0] + p[1]*q[1] + p[2]*q[2] + p[3]*q[3])
		}
	}
	return t
}

// add sums a grid that is zero in its margins.
func (t *tileSums) add(grid []int32, stride int) *tileSums {
	t.side = stride / tile
	t.sums = resized(t.sums, t.side*t.side)
	for y := range t.side {
		rows, sums := grid[y*tile*stride:], t.sums[y*t.side:][:t.side]
		for x := range sums {
			var sum int32
			for row := range tile {
				p := (*[tile]int32)(rows[row*stride+x*tile:])
				sum += p[0] + p[1] + p[2] + p[3]
			}
			sums[x] = float32(sum)
		}
	}
	return t
}

// spread adds to each sum its neighbours', times a weight, and returns the sums.
func (t *tileSums) spread(weight float32, passes int) []float32 {
	t.scratch = resized(t.scratch, len(t.sums))
	// Each half pass works along rows and writes columns.
	for range 2 * passes {
		for y := range t.side {
			row := t.sums[y*t.side:][:t.side]
			var before float32
			for x, here := range row {
				var after float32
				if x+1 < len(row) {
					after = row[x+1]
				}
				t.scratch[x*t.side+y], before = here+weight*(before+after), here
			}
		}
		t.sums, t.scratch = t.scratch, t.sums
	}
	return t.sums
}
