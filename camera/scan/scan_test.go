package scan_test

import (
	"fmt"
	"image"
	"math"
	"math/rand/v2"
	"testing"

	"github.com/makiuchi-d/gozxing"
	zxingqr "github.com/makiuchi-d/gozxing/qrcode"
	qrcode "github.com/skip2/go-qrcode"

	"github.com/pulse-qr/pulse-qr/camera/scan"
	"github.com/pulse-qr/pulse-qr/internal/sim/optics"
)

func TestEveryVersionAndLevel(t *testing.T) {
	for version := 1; version <= 40; version++ {
		text := digits(0, version)
		picture := symbol(t, text[:len(text)/2], version, qrcode.RecoveryLevel(version%4), 4)
		for _, scale := range []float64{1, 2, 2.5, 3} {
			mustRead(t, fmt.Sprint("version ", version, " at ", scale), enlarge(picture, scale), text[:len(text)/2])
		}
	}
}

func TestEveryScale(t *testing.T) {
	text, picture := sampleCode(t, 0, 3)
	for scale := 2.0; scale < 50; scale *= 1.15 {
		mustRead(t, scale, enlarge(picture, scale), text)
	}
}

func TestAnyRotation(t *testing.T) {
	text, picture := sampleCode(t, 0, 7)
	for degrees := 0.0; degrees < 360; degrees += 11 {
		sin, cos := math.Sincos(degrees * math.Pi / 180)
		mustRead(t, degrees, warp(picture, 220, func(x, y float64) (u, v float64) {
			return 1.4 * (x*cos - y*sin), 1.4 * (x*sin + y*cos)
		}), text)
	}
}

func TestDistortedCodes(t *testing.T) {
	for name, mapping := range map[string]func(x, y float64) (u, v float64){
		"keystone":  func(x, y float64) (u, v float64) { return 1.5 * x / (1 + 0.4*y), 1.5 * y / (1 + 0.4*y) },
		"corner on": func(x, y float64) (u, v float64) { w := 1 + 0.25*(x+y); return 1.5 * x / w, 1.5 * y / w },
		"edge on":   func(x, y float64) (u, v float64) { return 2.2*x + 0.3*y, 1.15 * y },
		"barrel":    func(x, y float64) (u, v float64) { k := 1.02 + 0.15*(x*x+y*y); return k * x, k * y },
		"on a can":  func(x, y float64) (u, v float64) { return 1.35 * math.Asin(0.8*x), 1.15*y + 0.08*x*x },
		"creased": func(x, y float64) (u, v float64) {
			return 1.1*x + 0.02*math.Sin(5*y), 1.1*y + 0.02*math.Sin(4*x)
		},
	} {
		for _, version := range []int{1, 4, 9, 16} {
			text, picture := sampleCode(t, 1, version)
			mustRead(t, fmt.Sprint(name, " version ", version), warp(picture, 7*picture.Rect.Dx(), mapping), text)
		}
	}
}

func TestInvertedAndMirrored(t *testing.T) {
	for _, version := range []int{2, 10} {
		text, picture := sampleCode(t, 2, version)
		invert := func(_, _ int, gray float64) float64 { return 255 - gray }
		mirrored := retouch(picture, func(x, y int, _ float64) float64 { return float64(picture.GrayAt(y, x).Y) })
		mustRead(t, "inverted", photograph(plainLens, 1, retouch(picture, invert)), text)
		mustRead(t, "mirrored", photograph(plainLens, 2, mirrored), text)
		mustRead(t, "both", photograph(plainLens, 3, retouch(mirrored, invert)), text)
	}
}

func TestThinOrMissingBorder(t *testing.T) {
	for seed := range 8 {
		version, border := 1+3*(seed/2), seed%2
		text := digits(seed, version)
		picture := symbol(t, text, version, qrcode.Medium, border)
		mustRead(t, fmt.Sprint("dark bezel ", seed), photograph(plainLens, seed, picture), text)
		for _, scale := range []float64{1, 2, 3, 8} {
			mustRead(t, fmt.Sprint("cropped ", seed, " at ", scale), enlarge(picture, scale), text)
			mustRead(t, fmt.Sprint("dark theme ", seed, " at ", scale),
				paste(blank(640, 480, 20), enlarge(picture, scale+1), 9, 5), text)
		}
	}
}

func TestPoorLight(t *testing.T) {
	text, picture := sampleCode(t, 3, 8)
	for seed := range 4 {
		frame := photograph(plainLens, seed, picture)
		for name, light := range map[string]func(x, y int, gray float64) float64{
			"faded": func(_, _ int, gray float64) float64 { return 170 + gray/10 },
			"dim":   func(_, _ int, gray float64) float64 { return gray / 10 },
			"shadow": func(x, y int, gray float64) float64 {
				return gray * (0.65 + 0.35*math.Tanh(float64(x+y/3-260)/6))
			},
		} {
			mustRead(t, fmt.Sprint(name, seed), retouch(frame, light), text)
		}
	}
}

func TestBlurAndBloom(t *testing.T) {
	text, picture := sampleCode(t, 4, 10)
	blurred, overexposed := plainLens, plainLens
	blurred.Defocus = 1.9 // over half a module
	overexposed.Defocus, overexposed.Brightness, overexposed.Gamma = 1.1, 1.7, 2
	for seed := range 5 {
		mustRead(t, fmt.Sprint("blurred ", seed), photograph(blurred, seed, picture), text)
		mustRead(t, fmt.Sprint("overexposed ", seed), photograph(overexposed, seed, picture), text)
	}
}

func TestCloseUpOfAMonitor(t *testing.T) {
	text, picture := sampleCode(t, 5, 4)
	for _, period := range []float64{2.3, 3.1, 4.4, 6.7} {
		mustRead(t, period, retouch(enlarge(picture, 20), func(x, y int, gray float64) float64 {
			across, down := float64(x)+0.03*float64(y), float64(y)-0.03*float64(x)
			return 15 + gray*(0.6+0.4*math.Sin(2*math.Pi*across/period))*(0.7+0.3*math.Sin(2*math.Pi*down/period))
		}), text)
	}
}

func TestDamage(t *testing.T) {
	text := digits(6, 5)
	places := map[string]image.Point{
		"top left":    {4, 4},
		"top right":   {45, 4},
		"bottom left": {4, 45},
		"middle":      {24, 24},
	}
	for name, at := range places {
		picture := paste(symbol(t, text, 8, qrcode.Medium, 4), blank(8, 8, 255), at.X, at.Y)
		mustRead(t, name, photograph(plainLens, 1, picture), text)
	}
}

func TestEveryProfile(t *testing.T) {
	text, picture := sampleCode(t, 7, 9)
	dimmed := retouch(picture, func(_, _ int, gray float64) float64 { return 0.75 * gray })
	for seed, profile := range optics.Profiles() {
		mustRead(t, profile.Name, photograph(profile, seed, dimmed), text)
	}
}

func TestSheetOfCodes(t *testing.T) {
	sheet := blank(1100, 800, 255)
	var texts []string
	for i := range 48 {
		text, picture := sampleCode(t, i, 2)
		texts = append(texts, text)
		paste(sheet, enlarge(picture, 4), i%8*132, i/8*132)
	}
	mustRead(t, "sheet", sheet, texts...)
}

func TestCharacterSets(t *testing.T) {
	for _, c := range []struct{ charset, text string }{
		{"UTF-8", "José pays 東京"}, {"ISO-8859-1", "Grüße"}, {"Shift_JIS", "暗号化"},
		{"Shift_JIS", "QRコード"}, {"windows-1251", "Привет"},
	} {
		hints := map[gozxing.EncodeHintType]any{gozxing.EncodeHintType_CHARACTER_SET: c.charset}
		bits, err := zxingqr.NewQRCodeWriter().Encode(c.text, gozxing.BarcodeFormat_QR_CODE, 120, 120, hints)
		if err != nil {
			t.Fatal(err)
		}
		mustRead(t, c.charset, paste(blank(120, 120, 255), bits, 0, 0), c.text)
	}
	encoded := map[string]string{
		"José 東京":                  "José 東京",
		"Gr\xfc\xdfe aus K\xf6ln":  "Grüße aus Köln",
		"\x88\xc3\x8d\x86\x89\xbb": "暗号化",
	}
	for bytes, text := range encoded {
		mustRead(t, "undeclared", enlarge(symbol(t, bytes, 2, qrcode.Medium, 4), 3), text)
	}
}

func TestPartOfALargerFrame(t *testing.T) {
	text, picture := sampleCode(t, 8, 2)
	frame := paste(blank(333, 301, 200), enlarge(picture, 4), 100, 90)
	result := scan.New().Scan(frame.SubImage(image.Rect(57, 43, 290, 301)).(*image.Gray))
	if len(result.Texts) != 1 || result.Texts[0] != text || len(result.Outline) != 4 {
		t.Fatalf("got %v", result)
	}
	for i, want := range []image.Point{{116, 106}, {216, 106}, {216, 206}, {116, 206}} {
		if off := result.Outline[i].Sub(want); off.X*off.X+off.Y*off.Y > 2 {
			t.Errorf("corner %d is at %v, want %v", i, result.Outline[i], want)
		}
	}
}

func TestNoTextFromNoise(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for i := range 150 {
		// True finders and format, and then random modules.
		_, picture := sampleCode(t, i, 1+i%3)
		far := picture.Rect.Dx() - 12
		mustRead(t, i, enlarge(retouch(picture, func(x, y int, gray float64) float64 {
			if min(x, y) < 13 && (max(x, y) < 13 || max(x, y) >= far) || max(x, y) >= far+8 || min(x, y) < 4 {
				return gray
			}
			return float64(255 * random.IntN(2))
		}), 3))
	}
}

func TestTinyFrames(t *testing.T) {
	scanner := scan.New()
	for size := range 40 {
		for _, frame := range []*image.Gray{nil, blank(size, 50, 0), blank(50, size, 255)} {
			if result := scanner.Scan(frame); result.Texts != nil || result.Outline != nil {
				t.Errorf("size %d: %v", size, result)
			}
		}
	}
}

// FuzzScan feeds a scanner two frames of any bytes, so that following is fuzzed too.
func FuzzScan(f *testing.F) {
	for _, version := range []int{1, 7} {
		_, picture := sampleCode(f, 0, version)
		f.Add(picture.Pix, uint8(picture.Stride), uint8(0), uint8(0))
		f.Add(picture.Pix, uint8(picture.Stride), uint8(2), uint8(9))
	}
	f.Fuzz(func(t *testing.T, pixels []byte, width, scale, crop uint8) {
		w, k := int(width), int(scale%4)+1
		if w == 0 || len(pixels) > 1<<14 {
			return
		}
		frame := paint(w*k, len(pixels)/w*k, func(x, y int) float64 { return float64(pixels[y/k*w+x/k]) })
		scanner := scan.New()
		for _, part := range []image.Rectangle{frame.Rect, frame.Rect.Add(image.Pt(int(crop%16), int(crop/16)))} {
			result := scanner.Scan(frame.SubImage(part).(*image.Gray))
			if len(result.Texts) > 0 && len(result.Outline) != 4 {
				t.Errorf("a text without an outline: %v", result)
			}
		}
	})
}
