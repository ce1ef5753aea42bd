package scan_test

import (
	"fmt"
	"image"
	"math/rand/v2"
	"testing"

	"github.com/pulse-qr/pulse-qr/camera/scan"
)

// A large frame is only sampled to choose where to search. These codes are the easiest to overlook.

func TestSmallCodeAnywhereInALargeFrame(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	frame := blank(500, 420, 0)
	for i := range 300 {
		text, picture := sampleCode(t, i, 1)
		for at := range frame.Pix {
			frame.Pix[at] = []byte{255, 140}[i%2]
		}
		picture = enlarge(picture, []float64{2, 2.4, 3}[i%3])
		x, y := random.IntN(500-picture.Stride), random.IntN(420-picture.Stride)
		mustRead(t, fmt.Sprint(i, " at ", x, y), paste(frame, picture, x, y), text)
	}
}

func TestFaintCodeInALargeFrame(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	text, picture := sampleCode(t, 0, 4)
	for _, scale := range []float64{3, 5, 8, 11} {
		frame := paste(blank(720, 480, 255), enlarge(picture, scale), 250, 10)
		for _, paper := range []float64{35, 200} {
			faint := retouch(frame, func(_, _ int, gray float64) float64 {
				return paper - (255-gray)/8 + random.NormFloat64()
			})
			mustRead(t, fmt.Sprint(scale, " alone on ", paper), faint, text)
			mustRead(t, fmt.Sprint(scale, " by a lamp on ", paper), paste(faint, blank(99, 99, 255-paper), 9, 9), text)
		}
	}
}

func TestFramesOfAnyShape(t *testing.T) {
	random, scanner := rand.New(rand.NewPCG(1, 2)), scan.New()
	_, picture := wall(t, 0, 6, 2, 4)
	picture = enlarge(picture, 6)
	for range 60 {
		left, top := random.IntN(40), random.IntN(40)
		part := image.Rect(left, top, left+21+random.IntN(1000), top+21+random.IntN(1000))
		if result := scanner.Scan(picture.SubImage(part).(*image.Gray)); part.Dx() > 400 && part.Dy() > 400 &&
			len(result.Texts) == 0 {
			t.Errorf("nothing read in %v", part)
		}
	}
	for _, size := range []image.Point{{21, 9000}, {9000, 21}, {64, 2600}, {2600, 65}} {
		frame := paint(size.X, size.Y, func(int, int) float64 { return 255 * random.Float64() })
		mustRead(t, size, frame)
	}
}
