package fountain

// These work on a block: a power of two of rows, each width words long, whose first row stands for the
// element first. Each column is one polynomial, in the basis of Lin, Chung and Han's additive transform.

// evaluate turns a block's coefficients into its values.
func (f *field) evaluate(block []uint16, width, first int) {
	if len(block) == width {
		return
	}
	low, high, half := block[:len(block)/2], block[len(block)/2:], len(block)/2/width
	f.addTimes(low, high, uint16(first/half))
	add(high, low)
	f.evaluate(low, width, first)
	f.evaluate(high, width, first+half)
}

// interpolate undoes evaluate.
func (f *field) interpolate(block []uint16, width, first int) {
	if len(block) == width {
		return
	}
	low, high, half := block[:len(block)/2], block[len(block)/2:], len(block)/2/width
	f.interpolate(low, width, first)
	f.interpolate(high, width, first+half)
	add(high, low)
	f.addTimes(low, high, uint16(first/half))
}

// addDerivative adds to a block's coefficients those of its derivative.
func addDerivative(block []uint16, width int) {
	for row := 1; row < len(block)/width; row++ {
		span := row & -row
		add(block[(row-span)*width:], block[row*width:][:span*width])
	}
}

// logDistances gives, for every x, the logarithm of the product of x - r over each known r but x itself.
// That is a convolution over XOR, which takes three Walsh transforms.
func (f *field) logDistances(known func(r int) bool) []uint16 {
	sums, logs := make([]uint16, Symbols), f.log
	for r := range sums {
		if known(r) {
			sums[r] = 1
		}
	}
	walsh(sums)
	walsh(logs[:])
	for i, log := range logs {
		sums[i] = uint16(uint32(sums[i]) * uint32(log) % order)
	}
	walsh(sums) // it is its own inverse, as Symbols is 1 modulo order
	return sums
}

// walsh works modulo order, where both 0 and order stand for zero.
func walsh(values []uint16) {
	fold := func(sum uint32) uint16 { return uint16(sum + sum>>16) }
	for half := 1; half < len(values); half *= 2 {
		for start := 0; start < len(values); start += 2 * half {
			for i := start; i < start+half; i++ {
				a, b := uint32(values[i]), uint32(values[i+half])
				values[i], values[i+half] = fold(a+b), fold(a+order-b)
			}
		}
	}
}
