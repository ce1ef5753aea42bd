package scan

// finder is a finder pattern: a dark core 3 modules wide, a light ring 2
// modules from the centre, a dark ring at 3, and light again at 4.
type finder struct {
	axes              // in the frame's pixels
	ink       float32 // 1 for a dark code on light, -1 for an inverted one
	paper     float32 // gray level, as if the code were not inverted
	contrast  float32 // in gray levels
	leak      float32 // the share of a module's light that blur moves into each neighbour
	flaw      float32 // 0 for a perfect pattern, 1 for the worst accepted
	tentative bool    // a poor match for another finder, which a sweep may improve on
	chased    bool    // its timing lines have been followed
	claimed   bool    // part of a code that has been found
}

// plainFinder is a flaw that hardly anything but a true finder gets below.
const plainFinder = 0.35

// sharpFlaw is the flaw less what blur explains.
func (f *finder) sharpFlaw() float32 { return f.flaw - 2*f.leak }

// plain reports whether it is a true finder, if perhaps a blurred one.
func (f *finder) plain() bool { return f.flaw-1.3*f.leak < plainFinder }

// levels returns the gray of the pattern's darker and lighter parts.
func (f *finder) levels() (dark, light float32) {
	if f.ink < 0 {
		return 255 - f.paper, 255 - f.paper + f.contrast
	}
	return f.paper - f.contrast, f.paper
}

// fit moves, turns and stretches the axes onto the pattern, and reports whether one is there.
func (f *finder) fit(frame *pyramid) bool {
	p := frame.forPitch(f.pitch())
	a := f.scaled(p.scale)
	var r rays
	// A real pattern improves quickly, so each round demands a better fit.
	for round, worst := range [...]float32{2.5, 1.6, 1.1, 1} {
		if !r.cast(p, a, f.ink) {
			return false
		}
		f.judge(&r)
		if f.flaw > worst {
			return false
		}
		// A sharp edge overstates a small offset, so the steps get more careful.
		var moved float32
		a, moved = r.settle(a, 0.42/(1+0.2*float32(round)))
		if moved < 0.1 {
			break
		}
	}
	f.axes = a.scaled(1 / p.scale)
	long, area := max(a.across.squaredLength(), a.down.squaredLength()), a.across.cross(a.down)
	return f.flaw < 1 && area > 0.6 && long < 3.5*area
}

// rays holds the light along three lines out through each side of a finder,
// at 1, 1.5 ... 4 modules from the centre.
type rays [4][3][7]int32

// rayGap is the distance between a side's rays, in modules.
const rayGap = 1.1

// The rings are a wave with a period of two modules. These are its two phases.
func aligned(ray *[7]int32) int32 { return (3*(ray[2]-ray[4]) + ray[6] - ray[0]) / 2 }
func shifted(ray *[7]int32) int32 { return 2*ray[3] - ray[1] - ray[5] }

// cast samples the rays, and gives up once several have met no rings.
func (r *rays) cast(p *plane, a axes, ink float32) bool {
	misses := 0
	for side := range r {
		for i := range r[side] {
			ray := &r[side][i]
			p.line(ray[:], a.at(1, rayGap*float32(i-1)), a.across.times(0.5))
			if ink < 0 {
				for j, gray := range ray {
					ray[j] = 255*grayUnit - gray
				}
			}
			if ray[2]+max(ray[2], ray[6])-2*ray[4] <= 0 {
				misses++
			}
		}
		if misses > 3+side/2 {
			return false
		}
		a = a.turned(1)
	}
	return true
}

// settle corrects the axes by how far each side's wave is out of phase, which
// neither blur nor bloom changes. It returns the largest correction, in modules.
func (r *rays) settle(a axes, gain float32) (settled axes, moved float32) {
	var out, lean [4]float32
	for side := range r {
		for i := range r[side] {
			ray := &r[side][i]
			// Close to atan2(shifted, aligned)/pi while aligned is positive.
			y := float32(shifted(ray))
			offset := gain * y / (float32(max(aligned(ray), 0)) + 0.75*abs(y) + 1)
			out[side] += offset / 3
			lean[side] += offset * float32(i-1) / (2 * rayGap)
		}
	}
	const radius = 2.5
	shift := point{out[0] - out[2], out[1] - out[3]}.times(0.5)
	across := point{(out[0] + out[2]) / radius, -lean[1] - lean[3]}.times(0.5)
	down := point{lean[0] + lean[2], (out[1] + out[3]) / radius}.times(0.5)
	moved = sqrt(shift.squaredLength() + radius*radius*(across.squaredLength()+down.squaredLength()))
	return axes{a.at(shift.x, shift.y), a.step(1+across.x, across.y), a.step(down.x, 1+down.y)}, moved
}

// judge measures the pattern's levels, and how far it is from having even rings.
func (f *finder) judge(r *rays) {
	const count = 12
	var sums, squares [3]int // core, light ring, dark ring
	var rises [4]int32       // from the dark ring to what is outside it
	for side := range r {
		for i := range r[side] {
			ray := &r[side][i]
			for ring := range sums {
				gray := int(ray[2*ring])
				sums[ring] += gray
				squares[ring] += gray * gray
			}
			rises[side] += ray[6] - ray[4]
		}
	}
	// Even a code with no border has its separator on two adjacent sides.
	rise := float32(min(max(rises[0], rises[2]), max(rises[1], rises[3]))) / 3
	core, light, dark := float32(sums[0])/count, float32(sums[1])/count, float32(sums[2])/count
	paper := max(light, dark+rise)
	contrast, dip := paper-core, (light+paper)/2-dark
	f.paper, f.contrast, f.flaw = paper/grayUnit, contrast/grayUnit, 9
	if f.contrast < 5 || light-core < 0.2*contrast || dip < 0.05*contrast {
		return
	}
	variance := 0
	for ring := range sums {
		variance += count*squares[ring] - sums[ring]*sums[ring]
	}
	// Data modules and print make rings uneven, or leave the dark ring open to what is outside.
	unevenness := sqrt(float32(variance)/3) / count / (0.16*contrast + 0.18*min(dip, contrast))
	openness := max(light-dark-rise, 0) / contrast * 2
	f.flaw = sqrt(unevenness*unevenness + openness*openness)
	sharpness := clamp((light-dark)/(light-core), 0, 1)
	f.leak = (1 - sharpness) / (4 - 2.6*sharpness)
}
