package scan_test

import (
	"image"
	"image/color"
	"image/draw"
	"math"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	qrcode "github.com/skip2/go-qrcode"

	"github.com/pulse-qr/pulse-qr/camera/scan"
	"github.com/pulse-qr/pulse-qr/internal/sim/optics"
)

// digits is a text like the link's, which fits the version at any level up to M.
func digits(seed, version int) string {
	random := rand.New(rand.NewPCG(uint64(seed), uint64(version)))
	text := []byte("PQ1:")
	for range 3*version*version + 12*version - 4 {
		text = append(text, byte('0'+random.IntN(10)))
	}
	return string(text)
}

// symbol draws a code at one pixel a module, with a border of the given width.
func symbol(t testing.TB, text string, version int, level qrcode.RecoveryLevel, border int) *image.Gray {
	t.Helper()
	code, err := qrcode.NewWithForcedVersion(text, version, level)
	if err != nil {
		t.Fatal(err)
	}
	code.DisableBorder = true
	modules := code.Bitmap()
	picture := blank(len(modules)+2*border, len(modules)+2*border, 255)
	for y, row := range modules {
		for x, dark := range row {
			if dark {
				picture.SetGray(x+border, y+border, color.Gray{})
			}
		}
	}
	return picture
}

// sampleCode is a text and its picture, at level M with a full border.
func sampleCode(t testing.TB, seed, version int) (string, *image.Gray) {
	t.Helper()
	text := digits(seed, version)
	return text, symbol(t, text, version, qrcode.Medium, 4)
}

func paint(width, height int, gray func(x, y int) float64) *image.Gray {
	picture := image.NewGray(image.Rect(0, 0, width, height))
	for y := range height {
		for x := range width {
			picture.Pix[y*width+x] = uint8(min(max(gray(x, y), 0), 255))
		}
	}
	return picture
}

func blank(width, height int, gray float64) *image.Gray {
	return paint(width, height, func(int, int) float64 { return gray })
}

// retouch changes each pixel.
func retouch(picture *image.Gray, change func(x, y int, gray float64) float64) *image.Gray {
	return paint(picture.Rect.Dx(), picture.Rect.Dy(), func(x, y int) float64 {
		return change(x, y, float64(picture.GrayAt(x, y).Y))
	})
}

// enlarge repeats pixels, as a careless layout does at a fractional scale.
func enlarge(picture *image.Gray, scale float64) *image.Gray {
	side := int(float64(picture.Rect.Dx()) * scale)
	return paint(side, side, func(x, y int) float64 {
		return float64(picture.GrayAt(int((float64(x)+0.5)/scale), int((float64(y)+0.5)/scale)).Y)
	})
}

// warp averages four points a pixel. The mapping runs from the frame to the picture, both from -1 to 1.
func warp(picture *image.Gray, side int, mapping func(x, y float64) (u, v float64)) *image.Gray {
	half := float64(picture.Rect.Dx()) / 2
	return paint(side, side, func(x, y int) (gray float64) {
		for i := range 4 {
			u, v := mapping((float64(2*x+i%2)+0.5)/float64(side)-1, (float64(2*y+i/2)+0.5)/float64(side)-1)
			if max(math.Abs(u), math.Abs(v)) < 1 {
				gray += float64(picture.GrayAt(int((u+1)*half), int((v+1)*half)).Y) / 4
			} else {
				gray += 30
			}
		}
		return gray
	})
}

func paste(frame *image.Gray, picture image.Image, x, y int) *image.Gray {
	draw.Draw(frame, picture.Bounds().Add(image.Pt(x, y)), picture, image.Point{}, draw.Src)
	return frame
}

// plainLens is a small, clean camera, for tests to spoil in one way.
var plainLens = optics.Profile{
	Width: 400, Height: 360, Fill: 0.6, Tilt: 10, Roll: 20, Shake: 1,
	Defocus: 0.6, Brightness: 0.85, Black: 0.05, Gamma: 1, Noise: 2, Exposure: 5 * time.Millisecond,
}

func photograph(profile optics.Profile, seed int, picture *image.Gray) *image.Gray {
	lens := optics.NewCamera(profile, uint64(seed))
	lens.Show(picture, 0)
	return lens.Capture(time.Second)
}

// mustRead checks that a new scanner reads exactly these texts, in any order.
func mustRead(t *testing.T, name any, frame *image.Gray, texts ...string) {
	t.Helper()
	got := scan.New().Scan(frame).Texts
	slices.Sort(got)
	slices.Sort(texts)
	if !slices.Equal(got, texts) {
		t.Errorf("%v: read %.20q, want %.20q", name, got, texts)
	}
}
