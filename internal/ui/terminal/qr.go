package terminal

import (
	"fmt"
	"strings"

	"github.com/pulse-qr/pulse-qr/qrwire"
)

// Draw returns frame as lines of half blocks, two modules to a character, each
// line ending in "\n". It sets both colours, so the terminal's theme does not
// matter. The zero Frame draws nothing.
func Draw(frame qrwire.Frame) string {
	picture := frame.Picture()
	side := picture.Rect.Dx()
	if side == 0 {
		return ""
	}
	dark := func(x, y int) int {
		if y < side && picture.GrayAt(x, y).Y == 0 {
			return 1
		}
		return 0
	}
	colors := fmt.Sprintf("\x1b[38;5;%d;48;5;%dm", paletteBlack, paletteGray(picture.Pix[0]))
	blocks := [2][2]rune{{' ', '▄'}, {'▀', '█'}}

	var text strings.Builder
	for y := 0; y < side; y += 2 {
		text.WriteString(colors)
		for x := range side {
			text.WriteRune(blocks[dark(x, y)][dark(x, y+1)])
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
