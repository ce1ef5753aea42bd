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

var drawnLine = regexp.MustCompile("^\x1b\\[38;5;16;48;5;(\\d+)m([ ▄▀█]+)\x1b\\[0m\n$")

// photograph paints drawn as a terminal with the given background would.
func photograph(t *testing.T, drawn string, background uint8) *image.Gray {
	const cell, margin = 6, 20
	screen := image.NewGray(image.Rect(0, 0, 480, 480))
	paint := func(area image.Rectangle, gray uint8) {
		draw.Draw(screen, area, image.NewUniform(color.Gray{Y: gray}), image.Point{}, draw.Src)
	}
	paint(screen.Rect, background)
	for row, line := range slices.Collect(strings.Lines(drawn)) {
		match := drawnLine.FindStringSubmatch(line)
		if match == nil {
			t.Fatalf("line %d does not set and reset its colours: %q", row, line)
		}
		light := uint8(255)
		if index, _ := strconv.Atoi(match[1]); index != 231 {
			light = uint8(8 + 10*(index-232))
		}
		for column, block := range []rune(match[2]) {
			for half, darkIn := range []string{"▀█", "▄█"} {
				area := image.Rect(0, 0, cell, cell).Add(image.Pt(margin+column*cell, margin+(2*row+half)*cell))
				paint(area, light)
				if strings.ContainsRune(darkIn, block) {
					paint(area, 0)
				}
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
		for _, background := range []uint8{0, 255} {
			screen := photograph(t, Draw(frame), background)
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
