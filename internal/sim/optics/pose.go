package optics

import (
	"cmp"
	"image"
	"math"
	"math/rand/v2"
	"time"
)

type vector struct{ x, y float64 }

func (a vector) minus(b vector) vector { return vector{a.x - b.x, a.y - b.y} }

// pose is how one seed holds the screen.
type pose struct {
	profile  Profile
	side     float64 // the picture's height in pixels, were it not tilted
	width    float64
	centre   vector // from the middle of the frame
	across   [3]float64
	down     [3]float64 // with across, the screen's axes in space
	focal    float64
	tremors  [3]tremor
	glare    vector // on the screen, whose picture spans 0 to 1
	beatU    float32
	beatV    float32
	beatBend float32
}

type tremor struct {
	hertz float64
	phase vector
}

func newPose(p Profile, random *rand.Rand) pose {
	within := func(limit float64) float64 { return (2*random.Float64() - 1) * limit }
	w, h := float64(p.Width), float64(p.Height)
	o := pose{profile: p, side: p.Fill * min(w, h), focal: 0.9 * max(w, h)}
	o.width = o.side * cmp.Or(p.Aspect, 1)

	const radian = math.Pi / 180
	lean, toward, roll := within(p.Tilt*radian), within(math.Pi), within(p.Roll*radian)
	axis := func(angle float64) [3]float64 {
		sin, cos := math.Sincos(angle - toward)
		sinT, cosT := math.Sincos(toward)
		flat := cos * math.Cos(lean)
		return [3]float64{flat*cosT - sin*sinT, flat*sinT + sin*cosT, cos * math.Sin(lean)}
	}
	o.across, o.down = axis(roll), axis(roll+math.Pi/2)

	turned, upright := math.Abs(math.Sin(roll)), math.Abs(math.Cos(roll))
	reach := vector{o.side*turned + o.width*upright, o.width*turned + o.side*upright}
	o.centre = vector{within(0.3 * max(0, w-reach.x)), within(0.3 * max(0, h-reach.y))}
	for i, hertz := range []float64{0.4, 2, 8} {
		o.tremors[i] = tremor{hertz * (1 + within(0.3)), vector{within(math.Pi), within(math.Pi)}}
	}
	o.glare = vector{random.Float64(), random.Float64()}
	cycles := o.side / (3 + 25*random.Float64())
	sin, cos := math.Sincos(within(math.Pi))
	o.beatU, o.beatV, o.beatBend = float32(cycles*cos), float32(cycles*sin), float32(within(cycles/3))
	return o
}

// beat is the moire at a place on the screen, from 0 to 1: curved bands.
func (o *pose) beat(u, v float32) float32 {
	phase := o.beatU*u + o.beatV*v + o.beatBend*u*v + 4096
	t := 2*(phase-float32(int32(phase))) - 1
	t = max(t, -t)
	return t * t * (3 - 2*t)
}

// view is a pose at one instant.
type view struct {
	*pose
	shift vector
}

func (o *pose) at(t time.Duration) view {
	v := view{o, o.centre}
	for i, weight := range []float64{3, 1, 0.25} {
		angle := 2 * math.Pi * o.tremors[i].hertz * t.Seconds()
		v.shift.x += weight * o.profile.Shake * math.Sin(angle+o.tremors[i].phase.x)
		v.shift.y += weight * o.profile.Shake * math.Sin(angle+o.tremors[i].phase.y)
	}
	return v
}

// spot is a place on the screen, and the light that its glass reflects there.
type spot struct{ u, v, glare float32 }

func (a spot) stepTo(b spot, steps float32) spot {
	return spot{(b.u - a.u) / steps, (b.v - a.v) / steps, (b.glare - a.glare) / steps}
}

// stretch undoes the lens's distortion at a point measured from the frame's middle.
func (v view) stretch(p vector) float64 {
	w, h := float64(v.profile.Width), float64(v.profile.Height)
	return 1 + v.profile.Barrel*4*(p.x*p.x+p.y*p.y)/(w*w+h*h)
}

// spotAt follows a pixel's ray to the screen.
func (v view) spotAt(x, y int) spot {
	p := vector{float64(x) + 0.5 - float64(v.profile.Width)/2, float64(y) + 0.5 - float64(v.profile.Height)/2}
	k := v.stretch(p)
	p = vector{p.x * k, p.y * k}.minus(v.shift)
	a := vector{v.across[0] - p.x*v.across[2]/v.focal, v.across[1] - p.y*v.across[2]/v.focal}
	b := vector{v.down[0] - p.x*v.down[2]/v.focal, v.down[1] - p.y*v.down[2]/v.focal}
	scale := 1 / ((a.x*b.y - a.y*b.x) * v.side)
	on := vector{(p.x*b.y-p.y*b.x)*scale*(v.side/v.width) + 0.5, (a.x*p.y-a.y*p.x)*scale + 0.5}
	d := on.minus(v.glare)
	fade := 1 + 12*(d.x*d.x+d.y*d.y)
	return spot{float32(on.x), float32(on.y), float32(v.profile.Glare / (fade * fade))}
}

// bounds holds the screen and a margin, in whole JPEG blocks.
func (v view) bounds(margin float64) image.Rectangle {
	var box image.Rectangle
	for i := range 9 {
		s, t := float64(i%3-1)*0.56*v.width, float64(i/3-1)*0.56*v.side
		depth := 1 + (s*v.across[2]+t*v.down[2])/v.focal
		p := vector{(s*v.across[0]+t*v.down[0])/depth + v.shift.x, (s*v.across[1]+t*v.down[1])/depth + v.shift.y}
		k := v.stretch(p)
		k = v.stretch(vector{p.x / k, p.y / k})
		x, y := p.x/k+float64(v.profile.Width)/2, p.y/k+float64(v.profile.Height)/2
		box = box.Union(image.Rect(int(x-margin)&^7, int(y-margin)&^7, int(x+margin+8)&^7, int(y+margin+8)&^7))
	}
	return box
}
