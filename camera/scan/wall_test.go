package scan_test

import (
	"fmt"
	"image"
	"slices"
	"testing"

	"github.com/pulse-qr/pulse-qr/camera/scan"
)

// wall sets codes out in a square, at one pixel a module.
func wall(t testing.TB, seed, across, version, gap int) (texts []string, picture *image.Gray) {
	t.Helper()
	step := 17 + 4*version + gap
	picture = blank(across*step+gap, across*step+gap, 255)
	for i := range across * across {
		text, code := sampleCode(t, 100*seed+i, version)
		inner := code.SubImage(code.Rect.Inset(4)).(*image.Gray)
		inner.Rect = inner.Rect.Sub(inner.Rect.Min)
		paste(picture, inner, gap+i%across*step, gap+i/across*step)
		texts = append(texts, text)
	}
	return texts, picture
}

// filmWall photographs a wall at under three pixels a module.
func filmWall(seed int, picture *image.Gray) *image.Gray {
	lens := plainLens
	lens.Fill, lens.Roll, lens.Defocus = 0.8, 8, 0.8
	lens.Height = int(2.8 * float64(picture.Rect.Dx()) / lens.Fill)
	lens.Width = lens.Height
	return photograph(lens, seed, picture)
}

// Neighbours' finders line up like those of a small code, at a distance that depends on the gap.
func TestWallWithAnyGap(t *testing.T) {
	for seed, gap := range []int{1, 2, 4, 6, 7, 8, 11, 15} {
		version := []int{2, 15, 6, 12}[seed%4]
		texts, picture := wall(t, seed, 4, version, gap)
		mustRead(t, fmt.Sprint("version ", version, ", gap ", gap), filmWall(seed, picture), texts...)
	}
}

// Sharp and square on, this wall has more false sets of three finders than a search has patience for.
func TestLargeCleanWall(t *testing.T) {
	texts, picture := wall(t, 0, 5, 16, 6)
	lens := plainLens
	lens.Fill, lens.Roll, lens.Tilt, lens.Width, lens.Height = 0.85, 3, 5, 4*picture.Stride, 4*picture.Stride
	mustRead(t, "clean", photograph(lens, 0, picture), texts...)
}

func TestWallOfUnlikeCodes(t *testing.T) {
	picture := blank(260, 260, 255)
	var texts []string
	for i := range 16 {
		text, code := sampleCode(t, i, 1+i*7%10)
		paste(picture, code, i%4*65, i/4*65)
		texts = append(texts, text)
	}
	mustRead(t, "mixed", filmWall(1, picture), texts...)
}

func TestFollowsAWallThroughTornFramesAndJumps(t *testing.T) {
	const across = 3
	scanner := scan.New()
	oldTexts, old := wall(t, 0, across, 8, 4)
	for i, left := range []int{20, 22, 25, 29, 60, 61, 30, 28} {
		texts, picture := wall(t, i+1, across, 8, 4)
		shown, want := paste(blank(old.Stride, old.Stride, 0), picture, 0, 0), slices.Clone(texts)
		if i%2 == 1 { // the upper half is still the last wall, which spoils the middle row
			copy(shown.Pix, old.Pix[:len(old.Pix)/2])
			want = slices.Concat(oldTexts[:across], texts[2*across:])
		}
		got := scanner.Scan(paste(blank(640, 560, 60), enlarge(shown, 3), left, 40-i)).Texts
		slices.Sort(got)
		slices.Sort(want)
		if !slices.Equal(got, want) {
			t.Errorf("frame %d: read %.12q, want %.12q", i, got, want)
		}
		oldTexts, old = texts, picture
	}
}

func TestReadsEachCodeOfAWallAsItComesIntoView(t *testing.T) {
	_, picture := wall(t, 0, 3, 5, 4)
	picture, scanner := enlarge(picture, 3), scan.New()
	for columns := 1; columns <= 3; columns++ {
		frame := paste(blank(400, 400, 60), picture.SubImage(image.Rect(0, 0, 12+123*columns, 400)), 0, 0)
		if got := len(scanner.Scan(frame).Texts); got != 3*columns {
			t.Errorf("%d columns in view: read %d codes", columns, got)
		}
	}
}
