package darkroom

import (
	"bytes"
	"image"
	"image/jpeg"
	"math"
	"math/bits"
)

// finish is what the lens and the camera's processor do to a picture.
type finish struct {
	ink, paper int
	softness   []float64 // a three-pixel blur for each: the share that goes to either neighbour
	falloff    float64   // light lost from one side of the frame to the other
	grain      float64   // standard deviation at full white, in gray levels
	quality    int       // of the JPEG, or 0 for none
}

// randomFinish blurs by up to a share of a module.
func randomFinish(random dice, pitch, blurriest float64) finish {
	f := finish{
		ink: 10 + random.IntN(60), paper: 160 + random.IntN(90), falloff: random.between(0, 0.35),
		grain: math.Pow(8, random.Float64()), quality: oneOf(random, 0, 60, 75, 85, 92),
	}
	spread := min(pitch*random.between(0.12, blurriest), 2.2)
	for variance := spread * spread; variance > 0; variance -= 2.0 / 3 {
		f.softness = append(f.softness, min(variance/2, 1.0/3))
	}
	if random.IntN(3) == 0 {
		f.softness = append(f.softness, -random.between(0.1, 0.35)) // a phone's sharpening
	}
	return f
}

func (f finish) apply(frame *image.Gray, random dice) *image.Gray {
	for _, share := range f.softness {
		soften(frame.Pix, 1, share)
		soften(frame.Pix, frame.Stride, share)
	}
	width := frame.Rect.Dx()
	for y := range frame.Rect.Dy() {
		row, band := frame.Pix[y*frame.Stride:][:width], random.between(-0.2, 0.2)*f.grain
		for x, gray := range row {
			lit := float64(gray) * (1 - f.falloff*float64(x)/float64(width))
			coins := float64(bits.OnesCount64(random.Uint64())-32) / 4
			row[x] = uint8(min(max(int(lit+band+coins*f.grain*(0.5+lit/512)), 0), 255))
		}
	}
	if f.quality == 0 {
		return frame
	}
	var file bytes.Buffer
	if err := jpeg.Encode(&file, frame, &jpeg.Options{Quality: f.quality}); err != nil {
		panic(err)
	}
	saved, err := jpeg.Decode(&file)
	if err != nil {
		panic(err)
	}
	return saved.(*image.Gray)
}

// soften mixes each pixel with those a step before and after it.
func soften(pixels []byte, step int, share float64) {
	old, weight := bytes.Clone(pixels), int(256*share)
	for i := step; i < len(old)-step; i++ {
		here := int(old[i])
		pixels[i] = uint8(min(max(here+(weight*(int(old[i-step])+int(old[i+step])-2*here)+128)>>8, 0), 255))
	}
}
