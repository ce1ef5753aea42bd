package scan

// template is a square pattern of rings, as it looks through some blur.
type template struct {
	radius  int
	weights [49]int32 // they sum to about zero
}

// Which rings are light, from the centre outwards. What lies beyond an alignment pattern is unknown.
var (
	finderRings    = []float32{0, 0, 1, 0, 1}
	alignmentRings = []float32{0, 1, 0, 0.5}
)

func newTemplate(rings []float32, leak, ink float32) (t template) {
	t.radius = len(rings) - 2
	side := 2*t.radius + 1
	spread := [3]float32{leak, 1 - 2*leak, leak}
	var light [len(t.weights)]float32
	var mean float32
	for i := range side * side {
		x, y := i%side-t.radius, i/side-t.radius
		if twin := (t.radius-max(y, -y))*side + t.radius - max(x, -x); twin < i { // the quarters are alike
			light[i] = light[twin]
		} else {
			for dy, down := range spread {
				for dx, across := range spread {
					light[i] += across * down * rings[max(x+dx-1, 1-x-dx, y+dy-1, 1-y-dy)]
				}
			}
		}
		mean += light[i] / float32(side*side)
	}
	for i := range side * side {
		t.weights[i] = int32(1024 * ink * (light[i] - mean))
	}
	return t
}

// matcher slides templates over a patch sampled every half module.
type matcher struct{ patch, scores []int32 }

// seek returns the centre of the best match within reach half modules of the
// guess, and its correlation, from -1 to 1.
func (m *matcher) seek(p *plane, t *template, guess axes, reach int) (point, float32) {
	places := 2*reach + 1
	width := places + 4*t.radius
	m.patch, m.scores = resized(m.patch, width*width), resized(m.scores, places*places)
	a, first := guess.scaled(p.scale), -float32(width-1)/4
	for y := range width {
		p.line(m.patch[y*width:][:width], a.at(first, first+float32(y)/2), a.across.times(0.5))
	}
	best := 0
	for i := range m.scores {
		m.scores[i] = t.score(m.patch[i/places*width+i%places:], width)
		if m.scores[i] > m.scores[best] {
			best = i
		}
	}

	x, y := best%places, best/places
	correlation := t.correlation(m.patch[y*width+x:], width)

	// peak interpolates along one axis with a parabola.
	peak := func(at, stride int) float32 {
		offset := float32(at - reach)
		if at > 0 && at < places-1 {
			before, after := m.scores[best-stride], m.scores[best+stride]
			offset += float32(after-before) / float32(2*(2*m.scores[best]-before-after)+1)
		}
		return offset / 2
	}
	return guess.at(peak(x, 1), peak(y, places)), correlation
}

func (t *template) score(patch []int32, width int) (sum int32) {
	side := 2*t.radius + 1
	for y := range side {
		w, row := t.weights[y*side:][:side], patch[2*y*width:][:2*side-1]
		sum += w[0]*row[0] + w[1]*row[2] + w[2]*row[4] + w[3]*row[6] + w[4]*row[8]
		if side == 7 {
			sum += w[5]*row[10] + w[6]*row[12]
		}
	}
	return sum
}

func (t *template) correlation(patch []int32, width int) float32 {
	side := 2*t.radius + 1
	var sum, squares, weights, weightSquares int
	for y := range side {
		for x, weight := range t.weights[y*side:][:side] {
			gray := int(patch[2*(y*width+x)])
			sum, squares = sum+gray, squares+gray*gray
			weights, weightSquares = weights+int(weight), weightSquares+int(weight*weight)
		}
	}
	// The added variance keeps a blank patch from matching anything.
	n := side * side
	variance := squares - sum*sum/n + n*grayUnit*grayUnit
	return float32(int(t.score(patch, width))-weights*sum/n) / sqrt(float32(weightSquares)*float32(variance))
}

// seekFinder looks for a finder like the guess, within reach half modules of it.
// A good match that is too blurred to fit keeps the guess's shape.
func (m *matcher) seekFinder(frame *pyramid, guess finder, reach int) (finder, bool) {
	p, t := frame.forPitch(guess.pitch()), newTemplate(finderRings, guess.leak, guess.ink)
	var correlation float32
	guess.centre, correlation = m.seek(p, &t, guess.axes, reach)
	if correlation < 0.5 {
		return guess, false
	}
	fitted := guess
	if fitted.fit(frame) {
		return fitted, true
	}
	guess.flaw = 4 * (1 - correlation)
	return guess, correlation > 0.75
}

// confirmFinder is seekFinder for a guess that is within about a module.
func (m *matcher) confirmFinder(frame *pyramid, guess finder) (finder, bool) {
	guess.chased, guess.tentative = false, false
	if fitted := guess; fitted.fit(frame) && fitted.plain() {
		return fitted, true
	}
	found, ok := m.seekFinder(frame, guess, 3)
	// Perspective may have made it too large or too small for the fit to settle.
	for _, scale := range [2]float32{0.86, 1.16} {
		if !ok || found.plain() {
			break
		}
		guess.axes = axes{found.centre, found.across.times(scale), found.down.times(scale)}
		if other, ok := m.seekFinder(frame, guess, 2); ok && other.flaw < found.flaw {
			found = other
		}
	}
	return found, ok
}
