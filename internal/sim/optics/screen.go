package optics

import (
	"image"
	"math"
	"slices"
	"time"
)

// screen remembers its last few pictures, oldest first.
type screen struct {
	pictures []*picture
	exposed  []exposure
}

// picture is the light of each module, with its edge repeated once all round.
type picture struct {
	since         time.Duration
	width, height int
	light         []float32
}

// exposure is a picture's share of one row's exposure.
type exposure struct {
	picture *picture
	share   float32
}

func (s *screen) show(source *image.Gray, at time.Duration, p Profile) {
	if source == nil || source.Rect.Empty() {
		source = image.NewGray(image.Rect(0, 0, 1, 1))
	}
	var emitted [256]float32
	for level := range emitted {
		emitted[level] = float32(p.Brightness * (p.Black + (1-p.Black)*math.Pow(float64(level)/255, p.Gamma)))
	}
	box := source.Rect
	shown := &picture{since: at, width: box.Dx(), height: box.Dy()}
	shown.light = make([]float32, 0, (box.Dx()+2)*(box.Dy()+2))
	for y := box.Min.Y - 1; y <= box.Max.Y; y++ {
		for x := box.Min.X - 1; x <= box.Max.X; x++ {
			level := source.GrayAt(min(max(x, box.Min.X), box.Max.X-1), min(max(y, box.Min.Y), box.Max.Y-1)).Y
			shown.light = append(shown.light, emitted[level])
		}
	}
	const remembered = 16
	if len(s.pictures) == remembered {
		s.pictures = slices.Delete(s.pictures, 0, 1)
	}
	s.pictures = append(s.pictures, shown)
}

// during lists the pictures shown between two times. It is valid until the next call.
func (s *screen) during(start, end time.Duration) []exposure {
	s.exposed = s.exposed[:0]
	end = max(end, start+1)
	until := end
	for _, p := range slices.Backward(s.pictures) {
		if from := max(p.since, start); from < until {
			s.exposed = append(s.exposed, exposure{p, float32(until-from) / float32(end-start)})
			until = from
		}
	}
	return s.exposed
}

// lightAt averages the picture over one camera pixel, when it covers width by height of them.
func (p *picture) lightAt(u, v, width, height float32) float32 {
	x, right := straddle(u, p.width, width)
	y, below := straddle(v, p.height, height)
	upper := p.light[y*(p.width+2)+x:]
	lower := upper[p.width+2:]
	top := upper[0] + right*(upper[1]-upper[0])
	return top + below*(lower[0]+right*(lower[1]-lower[0])-top)
}

// straddle returns the module before the nearest edge, and the pixel's share beyond that edge.
func straddle(at float32, modules int, side float32) (int, float32) {
	n := float32(modules)
	edge := int(at*n + 0.5)
	share := (at-float32(edge)/n)*side + 0.5
	if share < 0 {
		return edge, 0
	}
	if share > 1 {
		return edge, 1
	}
	return edge, share
}
