package scan

import "github.com/pulse-qr/pulse-qr/camera/scan/internal/symbol"

// locator works out where a code's modules are, given its finders.
type locator struct {
	matcher
	candidates []candidate
	anchors    []anchor
}

// anchor is a pattern's centre, in the code and in the frame.
type anchor struct{ module, pixel point }

// place lays a mesh over the code. It finds the alignment patterns outwards
// from the top left, so that each is predicted by those before it.
func (l *locator) place(m *mesh, p *plane, c *corners, layout *symbol.Layout) {
	equations := c.equations(layout.Version)
	l.anchors = l.anchors[:0]
	for corner, f := range c.finders {
		if corner != c.guessed {
			l.anchors = append(l.anchors, anchor{centreOf(corner, layout.Version), f.centre})
		}
	}
	s := surface{middle: float32(layout.Size-1) / 2}
	s.fit(&equations, l.anchors)
	t := newTemplate(alignmentRings, c.leak(), c.finders[topLeft].ink)
	last := len(layout.Alignment) - 1
	for diagonal := 1; diagonal <= 2*last; diagonal++ {
		before := len(l.anchors)
		for i := max(0, diagonal-last); i <= min(diagonal, last); i++ {
			if diagonal == last && (i == 0 || i == last) {
				continue // a finder is there
			}
			module := point{float32(layout.Alignment[i]), float32(layout.Alignment[diagonal-i])}
			guess := s.flat.axesAt(module)
			guess.centre = s.at(module)
			if pixel, ok := l.seekAlignment(p, &t, guess); ok {
				l.anchors = append(l.anchors, anchor{module, pixel})
				equations.match(module, pixel, 1)
			}
		}
		if len(l.anchors) > before {
			s.fit(&equations, l.anchors)
		}
	}
	m.lay(layout, &s)
}

// seekAlignment looks further afield only if the near match is poor.
func (l *locator) seekAlignment(p *plane, t *template, guess axes) (point, bool) {
	pixel, correlation := l.seek(p, t, guess, 2)
	if correlation < 0.8 {
		if far, better := l.seek(p, t, guess, 7); better > correlation+0.05 {
			pixel, correlation = far, better
		}
	}
	return pixel, correlation > 0.68
}

// surface is where a code's modules are: a flat code in perspective, and a
// smooth bend on top of it, as a lens or a curled page makes.
type surface struct {
	flat   homography
	middle float32 // module
	bend   [8]point
}

// terms are the shapes that a bend is made of. They span a lens's radial distortion about any centre.
func (s *surface) terms(module point) [8]float64 {
	u, v := float64(module.x/s.middle-1), float64(module.y/s.middle-1)
	return [8]float64{1, u, v, u * u, u * v, v * v, u * (u*u + v*v), v * (u*u + v*v)}
}

// bendAlong returns the bend on one row of modules, as the coefficients of a cubic.
func (s *surface) bendAlong(row float32) [4]point {
	b, v := &s.bend, row/s.middle-1
	return [4]point{
		b[0].plus(b[2].plus(b[5].plus(b[7].times(v)).times(v)).times(v)),
		b[1].plus(b[4].plus(b[6].times(v)).times(v)),
		b[3].plus(b[7].times(v)),
		b[6],
	}
}

func (s *surface) onRow(bend *[4]point, module point) point {
	u := module.x/s.middle - 1
	return s.flat.at(module).plus(bend[0].plus(bend[1].plus(bend[2].plus(bend[3].times(u)).times(u)).times(u)))
}

func (s *surface) at(module point) point {
	bend := s.bendAlong(module.y)
	return s.onRow(&bend, module)
}

// fit prefers a flat surface, and bends it only as far as the anchors require, since blur makes
// them noisy.
func (s *surface) fit(equations *leastSquares, anchors []anchor) {
	s.flat = equations.homography()
	var xs leastSquares
	var downs [8]float64
	for _, a := range anchors {
		terms, off := s.terms(a.module), a.pixel.minus(s.flat.at(a.module))
		xs.add(terms[:], float64(off.x), 1)
		for i, term := range terms {
			downs[i] += term * float64(off.y)
		}
	}
	for i, stiffness := range [...]float64{0.02, 0.02, 0.02, 0.1, 0.1, 0.1, 0.1, 0.1} {
		xs[i][i] += stiffness
	}
	ys := xs // the same terms, with other values
	for i, down := range downs {
		ys[i][8] = down
	}
	x, y := xs.solve(len(s.bend)), ys.solve(len(s.bend))
	for i := range s.bend {
		s.bend[i] = point{float32(x[i]), float32(y[i])}
	}
}
