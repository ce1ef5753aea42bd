package scan_test

import (
	"fmt"
	"image"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	qrcode "github.com/skip2/go-qrcode"

	"github.com/pulse-qr/pulse-qr/camera/scan"
	"github.com/pulse-qr/pulse-qr/internal/sim/optics"
)

func TestFollowsChangingCodes(t *testing.T) {
	profile := plainLens
	profile.Shake = 8
	lens, scanner := optics.NewCamera(profile, 1), scan.New()
	for i, version := range []int{9, 9, 9, 10, 8, 4, 4, 14, 13, 2, 9, 9, 9, 9} {
		text, picture := sampleCode(t, i, version)
		at := time.Duration(i) * time.Second / 30
		lens.Show(picture, at)
		if got := scanner.Scan(lens.Capture(at + 20*time.Millisecond)).Texts; !slices.Equal(got, []string{text}) {
			t.Errorf("frame %d: read %.20q, want %.20q", i, got, text)
		}
	}
	lens.Show(nil, time.Second)
	if result := scanner.Scan(lens.Capture(2 * time.Second)); result.Texts != nil || result.Outline != nil {
		t.Errorf("the code has gone, but the result is %v", result)
	}
}

func TestForeignCodeDoesNotHideOurs(t *testing.T) {
	ours, picture := sampleCode(t, 0, 6)
	poster := enlarge(symbol(t, "https://example.org", 2, qrcode.Medium, 4), 9)
	scanner := scan.New()
	scanner.Wanted = func(text string) bool { return strings.HasPrefix(text, "PQ1:") }
	frame := paste(blank(640, 480, 150), poster, 0, 0)
	for range 3 {
		scanner.Scan(frame)
	}
	paste(frame, enlarge(picture, 3), 400, 250)
	for i := range 3 {
		result := scanner.Scan(frame)
		if !slices.Contains(result.Texts, ours) || result.Outline[0].X < 400 {
			t.Errorf("frame %d: %v", i, result)
		}
	}
}

func TestNoticesASecondCodeWhileFollowingOne(t *testing.T) {
	_, first := sampleCode(t, 0, 3)
	_, second := sampleCode(t, 1, 3)
	scanner, frame := scan.New(), paste(blank(640, 480, 150), enlarge(first, 4), 0, 0)
	scanner.Scan(frame)
	paste(frame, enlarge(second, 4), 300, 200)
	for range 10 {
		if len(scanner.Scan(frame).Texts) == 2 {
			return
		}
	}
	t.Error("the second code was never read")
}

// speckled spoils the data modules past reading, differently for each seed.
func speckled(picture *image.Gray, seed int, scale float64) *image.Gray {
	random, far := rand.New(rand.NewPCG(uint64(seed), 0)), picture.Rect.Dx()-4
	return enlarge(retouch(picture, func(x, y int, gray float64) float64 {
		if min(x, y) < 13 || max(x, y) >= far {
			return 80 + gray*0.4
		}
		return 80 + gray*0.4 + 36*random.NormFloat64()
	}), scale)
}

func TestCombinesFramesOfAStillCode(t *testing.T) {
	text := digits(0, 6)
	picture, scanner := symbol(t, text, 6, qrcode.Low, 4), scan.New()
	var combined []string
	for i := range 5 {
		mustRead(t, "alone", speckled(picture, i, 4))
		combined = scanner.Scan(speckled(picture, i, 4)).Texts
	}
	if !slices.Equal(combined, []string{text}) {
		t.Errorf("five frames together gave %.20q", combined)
	}
}

func TestCombiningNeverGivesAnEarlierText(t *testing.T) {
	scanner, read := scan.New(), 0
	for i := range 120 {
		// Codes that differ in one digit share most of their modules.
		text := fmt.Sprint(digits(0, 6), i/12)
		for _, got := range scanner.Scan(speckled(symbol(t, text, 6, qrcode.Low, 4), i, 4)).Texts {
			read++
			if got != text {
				t.Fatalf("frame %d gave the text of another", i)
			}
		}
	}
	if read < 60 {
		t.Errorf("only %d frames were read", read)
	}
}

func TestAdvice(t *testing.T) {
	_, picture := sampleCode(t, 0, 12)
	expect := func(want scan.Advice, frame *image.Gray) {
		t.Helper()
		if result := scan.New().Scan(frame); result.Advice != want {
			t.Errorf("advice %q with %d texts, want %q", result.Advice, len(result.Texts), want)
		}
	}
	bright := plainLens
	bright.Brightness, bright.Defocus, bright.Bloom = 3, 1.2, 0.1
	for seed := range 6 {
		expect(scan.None, photograph(plainLens, seed, picture))
		expect(scan.TooFar, speckled(picture, seed, 2))
		expect(scan.TooBright, photograph(bright, seed, picture))
		expect(scan.TooNear, paste(blank(400, 300, 99), enlarge(picture, float64(6+seed)), 0, 0))
		expect(scan.TooDark,
			retouch(photograph(plainLens, seed, picture), func(_, _ int, gray float64) float64 { return gray / 100 }))
	}
	lens := optics.NewCamera(optics.FairWebcam, 1)
	expect(scan.None, lens.Capture(0))
	lens.Covered = true
	expect(scan.TooDark, lens.Capture(0))
}

func TestAllocatesOnlyItsResult(t *testing.T) {
	_, picture := sampleCode(t, 0, 9)
	frames := map[float64]*image.Gray{2: photograph(plainLens, 1, picture), 0: photograph(plainLens, 1, nil)}
	for want, frame := range frames {
		scanner := scan.New()
		if got := testing.AllocsPerRun(30, func() { scanner.Scan(frame) }); got > want {
			t.Errorf("%v allocations a frame, want %v", got, want)
		}
	}
}

func BenchmarkScan(b *testing.B) {
	_, picture := sampleCode(b, 0, 9)
	for name, picture := range map[string]*image.Gray{"cold": picture, "following": picture, "no code": nil} {
		frame, scanner := photograph(optics.FairWebcam, 1, picture), scan.New()
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				if name == "cold" {
					scanner.Reset()
				}
				scanner.Scan(frame)
			}
		})
	}
}
