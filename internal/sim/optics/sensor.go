package optics

import (
	"bytes"
	"image"
	"image/jpeg"
	"math"
	"math/rand/v2"
)

const (
	toneSteps = 4096
	grainSize = 1 << 14
)

// sensor turns light into gray levels: tone curve, clipping, noise, JPEG.
type sensor struct {
	quality int
	tone    [toneSteps]int16
	grain   []int16 // each row takes its noise from a random place in here
	encoded bytes.Buffer
}

func newSensor(p Profile, random *rand.Rand) *sensor {
	s := &sensor{quality: p.JPEG, grain: make([]int16, grainSize+p.Width)}
	for i := range s.tone {
		s.tone[i] = int16(math.Round(255 * math.Pow(float64(i)/(toneSteps-1), 1/p.Gamma)))
	}
	for i := range s.grain {
		s.grain[i] = int16(math.Round(random.NormFloat64() * p.Noise))
	}
	return s
}

// develop writes the light's area of the frame.
func (s *sensor) develop(frame *image.Gray, light *plane, random *rand.Rand) {
	area := light.area
	for y := area.Min.Y; y < area.Max.Y; y++ {
		row := light.row(y)
		out, grain := frame.Pix[frame.PixOffset(area.Min.X, y):][:len(row)], s.grain[random.IntN(grainSize):][:len(row)]
		for x, l := range row {
			level := s.tone[min(max(int(l*toneSteps), 0), toneSteps-1)] + grain[x]
			out[x] = uint8(min(max(level, 0), 255))
		}
	}
	if s.quality > 0 {
		s.compress(frame.SubImage(area).(*image.Gray))
	}
}

func (s *sensor) compress(part *image.Gray) {
	s.encoded.Reset()
	if err := jpeg.Encode(&s.encoded, part, &jpeg.Options{Quality: s.quality}); err != nil {
		panic(err) // only a frame over 65,535 pixels wide fails
	}
	decoded, err := jpeg.Decode(&s.encoded)
	if err != nil {
		panic(err)
	}
	lossy, width := decoded.(*image.Gray), part.Rect.Dx()
	for y := range part.Rect.Dy() {
		copy(part.Pix[y*part.Stride:][:width], lossy.Pix[y*lossy.Stride:])
	}
}
