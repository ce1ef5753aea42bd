package scan

// stack is the mean of a still code's samples over the frames that could not be
// read alone. Noise averages out of it, and so does a shaking lens's aliasing.
type stack struct {
	mean   []int32
	frames int
	open   bool    // this frame has not been added yet
	votes  []int32 // what this frame says by itself
}

// deepestStack is how many frames count equally. After that, old ones fade.
const deepestStack = 8

// combine adds the grid's samples to the stack, and tries to read the stack.
func (r *reader) combine(c *code) bool {
	s, g := &r.stack, &r.grid
	if !s.open {
		return false
	}
	s.open = false
	if s.frames == 0 || len(s.mean) != len(g.samples) || g.likeness(s.mean) < 0.6 {
		s.mean, s.frames = append(s.mean[:0], g.samples...), 1
		return false
	}
	s.frames = min(s.frames+1, deepestStack)
	for i, sample := range g.samples {
		s.mean[i] += (sample - s.mean[i]) / int32(s.frames)
	}
	s.votes = append(s.votes[:0], g.votes...)
	copy(g.samples, s.mean)
	if !r.glance(nil, c) && !r.study(nil, c) {
		return false
	}
	// The picture may have changed to a similar code, so check that this frame alone agrees with
	// the text.
	if !r.decoder.Supports(s.votes) {
		c.text, s.frames = "", 0
	}
	return c.text != ""
}

// likeness correlates the samples with others. It uses the steps between
// modules two apart, which uneven light does not change.
func (d *deblurrer) likeness(other []int32) float32 {
	var product, power, otherPower int
	for y := range d.layout.Size {
		ours, theirs := d.row(d.samples, y), d.row(other, y)
		for x := 2; x < len(ours); x++ {
			a, b := int(ours[x]-ours[x-2]), int(theirs[x]-theirs[x-2])
			product, power, otherPower = product+a*b, power+a*a, otherPower+b*b
		}
	}
	return float32(product) / (sqrt(float32(power))*sqrt(float32(otherPower)) + 1)
}
