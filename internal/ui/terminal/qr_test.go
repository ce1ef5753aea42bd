package terminal

import (
	"image"
	"image/color"
	"image/draw"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/pulse-qr/pulse-qr/camera/scan"
	"github.com/pulse-qr/pulse-qr/qrwire"
)

var drawnRun = regexp.MustCompile("\x1b\\[38;5;(\\d+);48;5;(\\d+)m([ ▄]+)")

// photograph paints drawn as a terminal would that has this background, and adds leading above each glyph.
func photograph(t *testing.T, drawn string, background uint8, leading int) *image.Gray {
	const cell, margin = 6, 20
	screen := image.NewGray(image.Rect(0, 0, 480, 720))
	paint := func(area image.Rectangle, gray uint8) {
		draw.Draw(screen, area, image.NewUniform(color.Gray{Y: gray}), image.Point{}, draw.Src)
	}
	grayOf := func(palette string) uint8 {
		index, _ := strconv.Atoi(palette)
		if index >= 232 {
			return uint8(8 + 10*(index-232))
		}
		return map[int]uint8{16: 0, 231: 255}[index]
	}
	paint(screen.Rect, background)
	for row, line := range slices.Collect(strings.Lines(drawn)) {
		if drawnRun.ReplaceAllString(line, "") != "\x1b[0m\n" {
			t.Fatalf("line %d does not set and reset its colours: %q", row, line)
		}
		area := image.Rect(0, 0, cell, 2*cell+leading).Add(image.Pt(margin, margin+row*(2*cell+leading)))
		for _, run := range drawnRun.FindAllStringSubmatch(line, -1) {
			for _, block := range run[3] {
				paint(area, grayOf(run[2]))
				if block == '▄' {
					paint(image.Rect(area.Min.X, area.Max.Y-cell, area.Max.X, area.Max.Y), grayOf(run[1]))
				}
				area = area.Add(image.Pt(cell, 0))
			}
		}
	}
	return screen
}

func TestDrawnCodeReadsOnDarkAndLightTerminals(t *testing.T) {
	frame, err := qrwire.Single(qrwire.ToWebcam, []byte(strings.Repeat("approve", 20)))
	if err != nil {
		t.Fatal(err)
	}
	for _, frame.White = range []uint8{255, 140} {
		for background, leading := range map[uint8]int{0: 0, 255: 0, 30: 2, 230: 5} {
			screen := photograph(t, Draw(frame), background, leading)
			if texts := scan.New().Scan(screen).Texts; !slices.Contains(texts, frame.Text) {
				t.Errorf("white %d on background %d reads as %q", frame.White, background, texts)
			}
			if border := int(screen.GrayAt(25, 25).Y); max(border-int(frame.White), int(frame.White)-border) > 5 {
				t.Errorf("white %d is drawn as %d", frame.White, border)
			}
		}
	}
	if drawn := Draw(qrwire.Frame{}); drawn != "" {
		t.Errorf("the zero Frame draws %q", drawn)
	}
}
