package scan

// skim votes on each module with no model at all: by how much darker it is than its surroundings,
// less a fixed share of its four neighbours. That undoes slight blur, and reads most codes.
func (d *deblurrer) skim() {
	const sharpening = 40 // in 256ths
	size, stride, side := d.layout.Size, d.layout.Stride, d.layout.Stride/tile
	means := d.means()
	for y := range size {
		at := d.layout.At(-2, y)
		samples, seen := d.samples[at:][:stride], d.seen[at:][:stride]
		for x, mean := range means[at/stride/tile*side:][:side] {
			from, to, mean := (*[tile]int32)(samples[x*tile:]), (*[tile]int32)(seen[x*tile:]), int32(mean)
			to[0], to[1], to[2], to[3] = from[0]-mean, from[1]-mean, from[2]-mean, from[3]-mean
		}
		seen[0], seen[1] = 0, 0
		clear(seen[2+size:])
	}
	for y := range size {
		at := d.layout.At(0, y)
		up, down, right := d.seen[at-stride:][:size], d.seen[at+stride:][:size], d.seen[at+1:][:size]
		votes, left, here := d.votes[at:][:size], int32(0), d.seen[at]
		for x, next := range right {
			votes[x] = (here<<8 - sharpening*(left+next+up[x]+down[x])) >> 9
			left, here = here, next
		}
	}
}

// means returns the mean sample around each tile.
func (d *deblurrer) means() []float32 {
	means := d.sums[1].add(d.samples, d.layout.Stride).spread(1, 1)
	for i, count := range d.counts {
		means[i] /= count
	}
	return means
}
