package scan

import "github.com/pulse-qr/pulse-qr/camera/scan/internal/symbol"

// full is the ink of a dark module. Paper has none.
const full = 2 * symbol.Sure

// kernel is the share of a module's ink that is seen at its own centre, and at each neighbour's.
type kernel struct{ own, beside, above, falling, rising float32 }

func separable(across, down float32) kernel {
	return kernel{
		(1 - 2*across) * (1 - 2*down), across * (1 - 2*down), (1 - 2*across) * down, across * down, across * down,
	}
}

// deblurrer decides each module from blurred samples. It models a sample as
// the ink of nine modules, mixed by a kernel and lit by slowly changing light.
// A better guess at the ink gives a better model, and the other way round.
//
// Every slice is a grid as symbol.Layout describes it, with zeros in its margins.
type deblurrer struct {
	layout   *symbol.Layout
	kernel   kernel
	samples  []int32 // darkness, in grayUnits
	seen     []int32 // the samples with the light taken out, from 0 to full
	ink      []int32 // the present guess, from 0 to full
	votes    []int32 // the same for the decoder: centred on zero, and not limited
	model    []int32 // what the guess would look like
	inside   []int32 // 1 at every module
	a, b     []int32
	sums     [5]tileSums
	modelled bool      // the grids that skim does not need are ready
	counts   []float32 // of the modules around each tile
}

func (d *deblurrer) resize(layout *symbol.Layout) {
	if d.layout == layout {
		return
	}
	d.layout = layout
	d.modelled = false
	d.blank(&d.samples, &d.seen, &d.votes)
	d.markModules(d.samples)
	d.counts = append(d.counts[:0], d.sums[0].add(d.samples, layout.Stride).spread(1, 1)...)
}

func (d *deblurrer) blank(grids ...*[]int32) {
	for _, grid := range grids {
		*grid = resized(*grid, d.layout.Stride*d.layout.Stride)
		clear(*grid)
	}
}

func (d *deblurrer) markModules(grid []int32) {
	for y := range d.layout.Size {
		row := d.row(grid, y)
		for x := range row {
			row[x] = 1
		}
	}
}

func (d *deblurrer) row(grid []int32, y int) []int32 {
	return grid[d.layout.At(0, y):][:d.layout.Size]
}

// begin makes a first guess, knowing only that about half of any patch of a code is dark.
func (d *deblurrer) begin() {
	if !d.modelled {
		d.modelled = true
		d.blank(&d.ink, &d.model, &d.inside, &d.a, &d.b)
		d.markModules(d.inside)
	}
	stride := d.layout.Stride
	means := d.means()
	gains := d.sums[2].gather(d.samples, d.samples, stride).spread(1, 1)
	for i, count := range d.counts {
		gains[i] = full / 2 / sqrt(max(gains[i]/count-means[i]*means[i], 0)+4*grayUnit*grayUnit)
	}
	d.relight(means, gains)

	// Neighbouring modules are unrelated, so any likeness between their samples is blur.
	var power, beside, above int
	for y := 1; y < d.layout.Size; y += 2 {
		row, upper := d.row(d.seen, y), d.row(d.seen, y-1)
		for x := 1; x < len(row); x++ {
			here := int(row[x] - full/2)
			power += here * here
			beside += here * int(row[x-1]-full/2)
			above += here * int(upper[x]-full/2)
		}
	}
	across, down := leakFor(float32(beside)/float32(power+1)), leakFor(float32(above)/float32(power+1))
	d.kernel = separable(across, down)

	// Blur also shrinks the samples' spread.
	k := d.kernel
	shrink := int32(256 * sqrt(k.own*k.own+2*(k.beside*k.beside+k.above*k.above+2*k.rising*k.rising)))
	for y := range d.layout.Size {
		seen, ink := d.row(d.seen, y), d.row(d.ink, y)
		for x, value := range seen {
			ink[x], seen[x] = clamp(value, 0, full), full/2+(value-full/2)*shrink>>8
		}
	}
}

// leakFor solves likeness = 2a(1-2a) / ((1-2a)^2 + 2a^2) for the leak a.
func leakFor(likeness float32) float32 {
	r := clamp(likeness, 0.001, 0.66)
	ratio := (1 - sqrt(1-2*r*r)) / (2 * r)
	return ratio / (1 + 2*ratio)
}

// relight sets seen from the samples, given each tile's middle darkness and its gain.
func (d *deblurrer) relight(middles, gains []float32) {
	stride, side := d.layout.Stride, d.layout.Stride/tile
	for i, middle := range middles {
		offset, gain := int32(middle), int32(256*gains[i])
		for y := range tile {
			at := (i/side*tile+y)*stride + i%side*tile
			samples, seen := (*[tile]int32)(d.samples[at:]), (*[tile]int32)(d.seen[at:])
			inside := (*[tile]int32)(d.inside[at:])
			for x := range tile {
				seen[x] = clamp(full/2+(samples[x]-offset)*gain>>8, -full, 2*full) & -inside[x]
			}
		}
	}
}

// sweep gives each module the ink that its neighbours leave unexplained.
// A boldness above 1 pushes it towards plain dark or plain light.
func (d *deblurrer) sweep(boldness float32) {
	for _, m := range d.layout.Fixed {
		d.ink[m.At] = 0
		if m.Dark {
			d.ink[m.At] = full
		}
	}
	k, scale := d.kernel, 256*boldness/d.kernel.own
	gain, beside, above := int32(scale), int32(scale*k.beside), int32(scale*k.above)
	falling, rising, half := int32(scale*k.falling), int32(scale*k.rising), int32(scale*k.own*full/2)
	stride, n := d.layout.Stride, d.layout.Size+2
	for y := range d.layout.Size {
		at := d.layout.At(-1, y)
		up, ink, down := d.ink[at-stride:][:n], d.ink[at:][:n], d.ink[at+stride:][:n]
		seen, votes := d.seen[at:][:n], d.votes[at:][:n]
		// Odd columns and then even ones, so that no step waits for the one before.
		for first := 1; first <= 2; first++ {
			for x := first; x < n-1; x += 2 {
				vote := (gain*seen[x] - half - beside*(ink[x-1]+ink[x+1]) - above*(up[x]+down[x]) -
					falling*(up[x-1]+down[x+1]) - rising*(up[x+1]+down[x-1])) >> 8
				votes[x], ink[x] = vote, min(max(vote+full/2, 0), full)
			}
		}
	}
}

// agreement is the share of the fixed modules outside the finders that the votes get right.
func (d *deblurrer) agreement() float32 {
	const inFinders = 3 * 8 * 8
	right := 0
	for _, m := range d.layout.Fixed[inFinders:] {
		if m.Dark == (d.votes[m.At] >= 0) {
			right++
		}
	}
	return float32(right) / float32(len(d.layout.Fixed)-inFinders)
}
