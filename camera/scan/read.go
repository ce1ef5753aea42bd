package scan

import "github.com/pulse-qr/pulse-qr/camera/scan/internal/symbol"

// code is one code in view, read or not.
type code struct {
	corners
	version int
	outline quad
	text    string // empty if unread
	likely  bool   // its timing and alignment patterns are there, so it surely is a code
}

// reader takes a code from its finders to its text, trying the cheapest way first.
type reader struct {
	locator
	mesh    mesh
	grid    deblurrer
	decoder symbol.Decoder
}

func (r *reader) read(frame *pyramid, c corners) (best code) {
	p := frame.forPitch(min(c.finders[topLeft].pitch(), c.finders[topRight].pitch(), c.finders[bottomLeft].pitch()))
	best.corners = c
	versions := r.versions(p, &c)
	for i, v := range versions[:min(len(versions), 2)] {
		if v.evidence < 0.3 && (i > 0 || c.guessed != noGuess) || v.rank < versions[0].rank-0.3 {
			break
		}
		attempt := code{corners: c, version: v.version}
		r.readVersion(p, &attempt)
		if attempt.text != "" {
			return attempt
		}
		if attempt.likely && !best.likely {
			best = attempt
		}
	}
	return best
}

func (r *reader) readVersion(p *plane, c *code) {
	layout, ink := symbol.ForVersion(c.version), c.finders[topLeft].ink
	r.grid.resize(layout)
	r.place(&r.mesh, p, &c.corners, layout)
	c.outline = r.mesh.outline()
	for _, draped := range [2]bool{false, true} {
		if draped {
			r.place(&r.mesh, p, &c.corners, layout)
			r.mesh.drape(p, &c.corners)
		}
		r.mesh.sample(r.grid.samples, p, ink)
		if r.glance(c) {
			return
		}
		agreement := r.grid.agreement()
		if agreement < 0.68 {
			continue
		}
		c.likely = true
		if r.study(p, c) {
			return
		}
	}
}

// glance decodes the samples with a rough model, which is enough for most frames.
func (r *reader) glance(c *code) bool {
	r.grid.begin()
	r.grid.sweep(1)
	if r.grid.kernel.own < 0.5 {
		r.grid.sweep(1.1)
	}
	return r.decode(c)
}

// study improves the model, the mesh and the guess in turn, for as long as that helps.
func (r *reader) study(p *plane, c *code) bool {
	g, worst := &r.grid, float32(1)
	for range 5 {
		g.render()
		g.learnPlaces(&r.mesh)
		r.mesh.sample(g.samples, p, c.finders[topLeft].ink)
		g.learnLight()
		misfit := g.learnBlur()
		for i := range 3 {
			g.sweep(1 + 0.1*float32(i))
		}
		if r.decode(c) {
			return true
		}
		if misfit > 0.98*worst {
			break
		}
		worst = misfit
	}
	return false
}

func (r *reader) decode(c *code) bool {
	text, ok := r.decoder.Decode(r.grid.layout, r.grid.votes)
	if ok {
		c.text, c.likely = text, true
	}
	return ok
}
