package terminal

import (
	"fmt"
	"image"
	"strings"

	"github.com/pulse-qr/pulse-qr/qrwire"
)

// Draw returns frame as lines of half blocks, two modules to a character, each
// line ending in "\n". It sets both colours, so the terminal's theme does not
// matter. The zero Frame draws nothing.
//
// The upper module is the cell's background. With extra line height a glyph
// stops short of the cell's edges, and only the background fills them.
func Draw(frame qrwire.Frame) string { return drawModules(frame.Picture()) }

func drawModules(picture *image.Gray) string {
	size := picture.Rect.Size()
	if size.X == 0 {
		return ""
	}
	light := paletteGray(picture.Pix[0])
	colorAt := func(x, y int) int {
		if y < size.Y && picture.GrayAt(x, y).Y == 0 {
			return paletteBlack
		}
		return light
	}
	colorsOn := func(background int) string {
		return fmt.Sprintf("\x1b[38;5;%d;48;5;%dm", paletteBlack+light-background, background)
	}
	colors := map[int]string{paletteBlack: colorsOn(paletteBlack), light: colorsOn(light)}
	var text strings.Builder
	for y := 0; y < size.Y; y += 2 {
		background := -1
		for x := range size.X {
			top := colorAt(x, y)
			if top != background {
				background = top
				text.WriteString(colors[top])
			}
			if colorAt(x, y+1) == top {
				text.WriteByte(' ')
			} else {
				text.WriteRune('▄')
			}
		}
		text.WriteString("\x1b[0m\n")
	}
	return text.String()
}

// Themes recolour the first 16 of a terminal's 256 colours, and leave these alone.
const (
	paletteBlack = 16
	paletteWhite = 231
	paletteRamp  = 232 // 24 grays: 8, 18, ... 238
)

func paletteGray(gray uint8) int {
	if step := max(int(gray)-3, 0) / 10; step < 24 {
		return paletteRamp + step
	}
	return paletteWhite
}
