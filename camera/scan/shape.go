package scan

import (
	"math"
	"math/bits"
)

// This file turns a traced core into a first guess at a finder's axes.

// axes fits a 3 by 3 square to the moments. They fix all but its rotation.
func (b *blob) axes() axes {
	var area, sumX, sumY, sumXX, sumXY, sumYY int
	for y := range b.box.Dy() {
		run := b.rows[(b.box.Min.Y+y)%rowsKept]
		first := bits.TrailingZeros32(run)
		n := bits.Len32(run) - first
		sum := n*first + n*(n-1)/2
		area, sumX, sumY = area+n, sumX+sum, sumY+n*y
		sumXX += n*first*(first+n-1) + (n-1)*n*(2*n-1)/6
		sumXY, sumYY = sumXY+sum*y, sumYY+n*y*y
	}
	k := 1 / float32(area)
	x, y := float32(sumX)*k, float32(sumY)*k
	const pixel, square = 1.0 / 12, 9.0 / 12 // variances
	xx, xy, yy := float32(sumXX)*k-x*x+pixel, float32(sumXY)*k-x*y, float32(sumYY)*k-y*y+pixel
	// Few pixels give a rough shape, so lean towards a true square.
	round := 250 * k * k * (xx + yy)
	shrink := (xx + yy) / (xx + yy + 2*round) / square
	xx, xy, yy = (xx+round)*shrink, xy*shrink, (yy+round)*shrink
	across := point{xx, xy}.times(1 / sqrt(xx))
	centre := point{float32(b.left) + x + 0.5, float32(b.box.Min.Y) + y + 0.5}
	return axes{centre, across, point{0, sqrt(yy - across.y*across.y)}}
}

var circle = func() (points [16]point) {
	for i := range points {
		sin, cos := math.Sincos(2 * math.Pi * float64(i) / float64(len(points)))
		points[i] = point{float32(cos), float32(sin)}
	}
	return points
}()

// squaredUp rotates the axes onto the core's sides. A circle just outside the
// core is light four times, at the sides, and dark at the corners.
func squaredUp(p *plane, a axes, ink float32) axes {
	const radius = 1.7
	var wave point
	for i, on := range circle {
		wave = wave.plus(circle[4*i%len(circle)].times(ink * p.gray(a.at(radius*on.x, radius*on.y))))
	}
	turn := halfAngle(halfAngle(wave.times(1 / (wave.length() + 1e-6))))
	return axes{a.centre, a.step(turn.x, turn.y), a.step(-turn.y, turn.x)}
}

func halfAngle(unit point) point {
	half := point{sqrt(abs(1+unit.x) / 2), sqrt(abs(1-unit.x) / 2)}
	if unit.y < 0 {
		half.y = -half.y
	}
	return half
}

// trialSizes says which of a ray's samples meet each ring, at each scale.
var trialSizes = [...]struct {
	scale                float32
	light, dark, outside int
}{{0.78, 0, 2, 4}, {0.88, 0, 3, 5}, {1, 1, 4, 7}, {1.13, 2, 5, 9}, {1.25, 2, 6, 10}, {1.35, 3, 7, 11}}

// sized scales each axis to the rings, as blur and bloom make the core a poor
// measure. It reports whether there are rings on all four sides.
func sized(p *plane, a axes, ink float32) (axes, bool) {
	for range 2 {
		// A sample every third of a module, from 5/3 outwards.
		var one, other [12]int32
		p.line(one[:], a.at(5.0/3, 0), a.across.times(1.0/3))
		p.line(other[:], a.at(-5.0/3, 0), a.across.times(-1.0/3))
		var scale float32
		var best int32
		for _, s := range trialSizes {
			measure := func(ray *[12]int32) (dip, rise int32) {
				light, dark, outside := int32(ink)*ray[s.light], int32(ink)*ray[s.dark], int32(ink)*ray[s.outside]
				return light + max(light, outside) - 2*dark, outside - dark
			}
			dip, rise := measure(&one)
			otherDip, otherRise := measure(&other)
			// Even a code with no border is light again on one side. The hole in a letter is not.
			sum, rise := dip+otherDip, max(rise, otherRise)
			if score := sum + 2*rise; score > best && 13*min(dip, otherDip) > sum && 6*rise > sum {
				scale, best = s.scale, score
			}
		}
		if best == 0 {
			return a, false
		}
		a.across = a.across.times(scale)
		a = a.turned(1)
	}
	return a, true
}
