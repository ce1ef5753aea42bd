package scan

import "github.com/pulse-qr/pulse-qr/camera/scan/internal/symbol"

// code is one code in view, read or not.
type code struct {
	corners
	version int
	outline quad
	text    string // empty if unread
	certain bool   // its fixed patterns are there, so it is a code even if unread
	intact  bool   // nearly all of them are, so its finders are not those of several codes
	washed  bool   // overexposure has thinned its ink

	surrounded bool // its neighbours have been looked for
}

// reader takes a code from its finders to its text, trying the cheapest way first.
type reader struct {
	locator
	mesh    mesh
	grid    deblurrer
	stack   stack
	decoder symbol.Decoder
	effort  int  // grids sampled for the last code
	hurried bool // a wall is being followed, whose next frame is worth more than a torn code
}

// plainlyCode is a quick look at the fixed patterns between the finders.
func (r *reader) plainlyCode(frame *pyramid, c *corners) bool {
	versions := r.versions(frame.forPitch(c.pitch()), c)
	return len(versions) > 0 && versions[0].evident()
}

// read tries the likeliest versions.
func (r *reader) read(frame *pyramid, c corners) code {
	p := frame.forPitch(c.pitch())
	best := code{corners: c}
	r.effort = 0
	versions := r.versions(p, &c)
	for i, v := range versions[:min(len(versions), 3)] {
		// The poorer the finders, the more the rest must look like a code.
		needed := (c.flaw() + float32(i)*0.2 - 0.35) * 10
		if v.significance() < needed || v.rank < versions[0].rank-0.3 {
			break
		}
		attempt := code{corners: c, version: v.version}
		r.readVersion(p, &attempt, v.evident())
		if attempt.text != "" {
			return attempt
		}
		if attempt.certain && !best.certain {
			best = attempt
		}
	}
	return best
}

// Shares of the timing and alignment modules that are right.
const (
	worthStudy  = 0.68
	beyondDoubt = 0.8
	nearlyAll   = 0.93
)

func (r *reader) readVersion(p *plane, c *code, evident bool) {
	layout := symbol.ForVersion(c.version)
	r.grid.resize(layout)
	r.place(&r.mesh, p, &c.corners, layout)
	c.outline = r.mesh.outline()

	// First take the code to be flat.
	plain := source{p, c.finders[topLeft].ink, tone{}}
	r.sample(&plain)
	r.grid.skim()
	if r.decode(c) || r.glance(nil, c) {
		return
	}
	flat := r.grid.agreement()
	if flat >= worthStudy {
		c.certain = evident && flat >= beyondDoubt && (c.guessed == noGuess || flat > nearlyAll)
		c.intact = c.certain && c.guessed == noGuess && flat > nearlyAll
		washed := plain
		washed.tone, c.washed = r.grid.measureTone()
		if r.study(&plain, c) || c.certain && !r.hurried && r.combine(c) {
			return
		}
		if c.washed && (r.glance(&washed, c) || r.study(&washed, c)) {
			return
		}
		if c.certain && r.hurried {
			return
		}
		r.place(&r.mesh, p, &c.corners, layout)
	}

	// Then allow for a curled or creased code, if there is other evidence that it is a code.
	if !evident && c.flaw()-c.leak() > plainFinder {
		return
	}
	r.mesh.drape(p, &c.corners)
	if !r.glance(&plain, c) && r.grid.agreement() >= max(worthStudy, flat-0.03) {
		r.study(&plain, c)
	}
}

// source is where a grid's samples come from. A nil source leaves them as they are.
type source struct {
	plane *plane
	ink   float32
	tone  tone
}

func (r *reader) sample(from *source) {
	r.effort++
	r.mesh.sample(r.grid.samples, from.plane, from.ink)
	if from.tone != (tone{}) {
		r.grid.applyTone(from.tone)
	}
}

// glance decodes with a rough model of the blur, which is enough for most frames.
func (r *reader) glance(from *source, c *code) bool {
	if from != nil {
		r.sample(from)
	}
	r.grid.begin()
	r.grid.sweep(1)
	if r.grid.kernel.own < 0.4 {
		r.grid.sweep(1.1)
	}
	return r.decode(c)
}

// study is the slow read, for when glance has failed. It improves the mesh, the model and the guess
// in turn, for as long as that helps.
func (r *reader) study(from *source, c *code) bool {
	g, last := &r.grid, float32(1)
	for range 5 {
		g.render()
		if from != nil {
			g.learnPlaces(&r.mesh)
			r.sample(from)
		}
		g.learnLight()
		misfit := g.learnBlur()
		for i := range 5 { // bolder each time
			g.sweep(1.05 + 0.13*float32(i))
		}
		if r.decode(c) {
			return true
		}
		if misfit > 1.02*last || r.hurried && misfit > 0.9*last {
			break
		}
		last = misfit
	}
	return false
}

func (r *reader) decode(c *code) bool {
	text, ok := r.decoder.Decode(r.grid.layout, r.grid.votes)
	if ok {
		c.text, c.certain, c.intact = text, true, true
	}
	return ok
}
