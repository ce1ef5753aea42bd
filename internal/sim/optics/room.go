package optics

import (
	"image"
	"math"
	"math/rand/v2"
	"slices"
)

// room is the still clutter behind the screen: furniture, blinds, print.
type room struct {
	defocus   float64
	light     plane
	blur      float64 // the extra blur that the backdrops were made with
	backdrops [2]*image.Gray
	turn      int
}

func newRoom(p Profile, random *rand.Rand) *room {
	r := &room{defocus: p.Defocus}
	frame := image.Rect(0, 0, p.Width, p.Height)
	r.light.resize(frame)
	shade := func() float32 { return float32(math.Pow(0.08+0.75*random.Float64(), p.Gamma)) }
	r.fill(frame, shade())
	for range 40 {
		size := image.Pt(1+random.IntN(p.Width/4+1), 1+random.IntN(p.Height/3+1))
		corner := image.Pt(random.IntN(p.Width), random.IntN(p.Height)).Sub(size.Div(2))
		box := image.Rectangle{corner, corner.Add(size)}
		r.fill(box, shade())
		ink, pitch := shade(), 2+random.IntN(6)
		switch random.IntN(8) {
		case 0:
			for y := box.Min.Y; y < box.Max.Y; y += 3 * pitch {
				r.fill(image.Rect(box.Min.X, y, box.Max.X, y+pitch), ink)
			}
		case 1:
			r.print(box, pitch, ink, random)
		}
	}
	return r
}

func (r *room) fill(box image.Rectangle, light float32) {
	box = box.Intersect(r.light.area)
	for y := box.Min.Y; y < box.Max.Y; y++ {
		row := r.light.row(y)[box.Min.X:box.Max.X]
		for x := range row {
			row[x] = light
		}
	}
}

// print draws lines of random strokes, which tempt a scanner as text does.
func (r *room) print(box image.Rectangle, stroke int, ink float32, random *rand.Rand) {
	for y := box.Min.Y; y < box.Max.Y; y += stroke {
		for x := box.Min.X; x < box.Max.X && (y-box.Min.Y)/stroke%7 < 5; x += stroke {
			if random.IntN(5) < 2 {
				r.fill(image.Rect(x, y, x+stroke, y+stroke), ink)
			}
		}
	}
}

// backdrop is a frame of the room alone. Two take turns, so that its noise moves.
func (r *room) backdrop(s *sensor, blur float64, random *rand.Rand) *image.Gray {
	if blur != r.blur {
		r.blur = blur
		clear(r.backdrops[:])
	}
	r.turn = (r.turn + 1) % len(r.backdrops)
	if r.backdrops[r.turn] == nil {
		light := plane{r.light.area, slices.Clone(r.light.pix)}
		light.blur(math.Hypot(r.defocus, blur), &plane{})
		r.backdrops[r.turn] = image.NewGray(light.area)
		s.develop(r.backdrops[r.turn], &light, random)
	}
	return r.backdrops[r.turn]
}
