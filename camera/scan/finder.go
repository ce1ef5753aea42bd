package scan

// finder is a finder pattern: a dark core 3 modules wide, a light ring 2
// modules from the centre, a dark ring at 3, and light again at 4.
type finder struct {
	axes            // in the frame's pixels
	ink     float32 // 1 for a dark code on light, -1 for an inverted one
	core    float32 // gray level
	paper   float32 // gray level
	leak    float32 // the share of a module's light that blur moves into each neighbour
	flaw    float32 // 0 for a perfect pattern, 1 for the worst accepted
	claimed bool    // part of a code that has been read or tried in full
}

// fit moves, turns and stretches the axes onto the pattern, and reports whether one is there.
func (f *finder) fit(p *plane) bool {
	a := f.scaled(p.scale)
	for round := range 5 {
		moved, ok := settle(p, &a, f.ink)
		if !ok {
			return false
		}
		if moved < 0.12 && round > 0 {
			break
		}
	}
	long, area := max(a.across.squaredLength(), a.down.squaredLength()), a.across.cross(a.down)
	if !(area > 0.6 && long < 3.5*area) {
		return false
	}
	f.axes = a.scaled(1 / p.scale)
	f.judge(p, a)
	return f.flaw < 1
}

// settle measures how far each side's rings lie from where the axes put them,
// corrects the axes, and returns the largest correction in modules.
//
// Along a ray through a side, the rings are a wave with a period of two modules.
// Its phase is the offset, and neither blur nor bloom shifts a phase.
func settle(p *plane, a *axes, ink float32) (moved float32, ok bool) {
	var offsets [4][2]float32
	var ray [7]int32 // at 1, 1.5 ... 4 modules from the centre
	side, misses := *a, 0
	for i := range offsets {
		for j, along := range [2]float32{-0.9, 0.9} {
			p.line(ray[:], side.at(1, along), side.across.times(0.5))
			aligned := ink * float32(3*(ray[2]-ray[4])+ray[6]-ray[0]) / 2
			shifted := ink * float32(2*ray[3]-ray[1]-ray[5])
			if aligned <= 0 {
				misses++
			}
			// Close to atan2(shifted, aligned)/pi while aligned is positive.
			offsets[i][j] = 0.42 * shifted / (max(aligned, 0) + 0.75*abs(shifted) + 1)
			moved = max(moved, abs(offsets[i][j]))
		}
		if misses > 2 {
			return 0, false
		}
		side = side.turned(1)
	}
	out := func(i int) float32 { return (offsets[i][0] + offsets[i][1]) / 2 }
	lean := func(i int) float32 { return (offsets[i][1] - offsets[i][0]) / 1.8 }
	const radius = 2.5
	*a = axes{
		a.at((out(0)-out(2))/2, (out(1)-out(3))/2),
		a.step(1+(out(0)+out(2))/(2*radius), -(lean(1)+lean(3))/2),
		a.step((lean(0)+lean(2))/2, 1+(out(1)+out(3))/(2*radius)),
	}
	return moved, true
}

// judge measures the pattern's levels, and how even its rings are.
func (f *finder) judge(p *plane, a axes) {
	const rays = 12
	var sums, squares [4]float32 // core, light ring, dark ring, border
	for range 4 {
		for _, along := range [3]float32{-1.3, 0, 1.3} {
			var ray [3]int32
			p.line(ray[:], a.at(2, along), a.across)
			grays := [4]float32{p.gray(a.at(0.5, along/3)),
				float32(ray[0]) / grayUnit, float32(ray[1]) / grayUnit, float32(ray[2]) / grayUnit}
			for ring, gray := range grays {
				sums[ring] += f.ink * gray / rays
				squares[ring] += gray * gray / rays
			}
		}
		a = a.turned(1)
	}
	core, light, dark, border := sums[0], sums[1], sums[2], max(sums[3], sums[1])
	contrast := border - core
	f.core, f.paper, f.flaw = f.ink*core, f.ink*border, 1
	dip := ((light+border)/2 - dark) / contrast
	if contrast < 5 || light-core < 0.25*contrast || dip < 0.05 {
		return
	}
	var variance float32
	for ring := range 3 {
		variance += (squares[ring] - sums[ring]*sums[ring]) / 3
	}
	f.flaw = sqrt(max(variance, 0)) / contrast / (0.12 + 0.15*min(dip, 1))
	sharpness := clamp((light-dark)/(light-core), 0, 1)
	f.leak = (1 - sharpness) / (4 - 2*sharpness)
}
