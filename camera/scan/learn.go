package scan

// This file fits the deblurrer's model to its present guess at the ink.

// render sets model to the blurred guess.
func (d *deblurrer) render() {
	k := d.kernel
	own, beside, above := int32(256*k.own), int32(256*k.beside), int32(256*k.above)
	falling, rising := int32(256*k.falling), int32(256*k.rising)
	stride, n := d.layout.Stride, d.layout.Size+2
	for y := range d.layout.Size {
		at := d.layout.At(-1, y)
		up, ink, down, model := d.ink[at-stride:][:n], d.ink[at:][:n], d.ink[at+stride:][:n], d.model[at:][:n]
		for x := 1; x < n-1; x++ {
			model[x] = (own*ink[x] + beside*(ink[x-1]+ink[x+1]) + above*(up[x]+down[x]) +
				falling*(up[x-1]+down[x+1]) + rising*(up[x+1]+down[x-1])) >> 8
		}
	}
}

// learnLight fits each neighbourhood's samples to the model with a straight line.
func (d *deblurrer) learnLight() {
	gather := func(i int, a, b []int32) []float32 {
		return d.sums[i].gather(a, b, d.layout.Stride).spread(0.7, 1)
	}
	counts := gather(0, d.inside, d.inside)
	samples := gather(1, d.samples, d.inside)
	models := gather(2, d.model, d.inside)
	squares, products := gather(3, d.model, d.model), gather(4, d.samples, d.model)
	middles, gains := samples, products
	for i, count := range counts {
		sample, model := samples[i]/count, models[i]/count
		slope := max((products[i]/count-sample*model)/(squares[i]/count-model*model+1), 4.0*grayUnit/full)
		middles[i], gains[i] = sample+slope*(full/2-model), 1/slope
	}
	d.relight(middles, gains)
}

// learnBlur fits the kernel, and straightens the curve that gamma and clipping
// put in seen. It returns the error that is left, as a share of a module's own signal.
func (d *deblurrer) learnBlur() float32 {
	const enough = 700
	size, stride := d.layout.Size, d.layout.Stride
	var fit leastSquares
	var power, count float64
	step := size*size/enough | 1
	for i := 0; i < size*size; i += step {
		at := d.layout.At(i%size, i/size)
		pair := func(offset int) float64 { return float64(d.ink[at-offset]+d.ink[at+offset])/full - 1 }
		seen := float64(d.seen[at])/full - 0.5
		fit.add([]float64{
			float64(d.ink[at])/full - 0.5, pair(1), pair(stride), pair(stride + 1), pair(stride - 1), 1, seen * seen,
		}, seen, 1)
		power, count = power+seen*seen, count+1
	}
	// The unknowns: five of the kernel, an offset, and the curve.
	x := fit.solve(7)
	for i, value := range x[:7] {
		power -= value * fit[i][8]
	}
	total := x[0] + 2*(x[1]+x[2]+x[3]+x[4])
	if !(x[0] > 0.1 && total > 0.3) {
		return 1
	}
	d.kernel = kernel{
		float32(x[0] / total),
		float32(x[1] / total),
		float32(x[2] / total),
		float32(x[3] / total),
		float32(x[4] / total),
	}
	gain, offset, curve := int32(256/total), int32(x[5]*full), int32(clamp(float32(x[6]), -2, 2)*256)
	for y := range size {
		seen := d.row(d.seen, y)
		for i, value := range seen {
			value -= full / 2
			seen[i] = full/2 + (value-offset-value*value/full*curve>>8)*gain>>8
		}
	}
	return sqrt(float32(max(power, 0)/count)) / float32(x[0])
}

// learnPlaces moves the mesh to where the model fits best. A sample taken off
// a module's centre errs in proportion to the model's slope there.
func (d *deblurrer) learnPlaces(m *mesh) {
	stride, errors, slopes := d.layout.Stride, d.a, d.b
	for i, seen := range d.seen {
		errors[i] = seen - d.model[i]
	}
	var shifts [2][]float32
	for axis, step := range [2]int{1, stride} {
		for i := stride; i < len(slopes)-stride; i++ {
			slopes[i] = (d.ink[i+step] - d.ink[i-step] + d.model[i+step] - d.model[i-step]) >> 1 & -d.inside[i]
		}
		shifts[axis] = d.sums[axis].gather(errors, slopes, stride).spread(1, 2)
		for i, power := range d.sums[2].gather(slopes, slopes, stride).spread(1, 2) {
			shifts[axis][i] = clamp(-2*shifts[axis][i]/(power+full*full), -0.3, 0.3)
		}
	}
	m.shifts = resized(m.shifts, len(m.nodes))
	for i := range m.nodes {
		m.shifts[i] = m.axesAt(i%m.side, i/m.side).at(shifts[0][i], shifts[1][i])
	}
	m.nodes, m.shifts = m.shifts, m.nodes
}
