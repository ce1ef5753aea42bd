package scan_test

import (
	"fmt"
	"image"
	"math"
	"testing"
)

// inTerminal draws two rows of modules to a line, as xterm does with extra line height: the upper
// is the background, and the lower a block that stops short of the line's bottom.
func inTerminal(picture *image.Gray, width int, lineHeight float64, top int) *image.Gray {
	line := int(math.Round(2 * float64(width) * lineHeight))
	hairline := (line - 2*width) / 2
	return paint(picture.Rect.Dx()*width, top+picture.Rect.Dy()/2*line, func(x, y int) float64 {
		y = max(y-top, 0)
		row := y / line * 2
		if fromBottom := line - y%line; fromBottom > hairline && fromBottom <= hairline+width {
			row++
		}
		return float64(picture.GrayAt(x/width, row).Y)
	})
}

func TestTerminalWithExtraLineHeight(t *testing.T) {
	text, picture := sampleCode(t, 0, 7)
	for width := 6; width <= 11; width++ {
		for i, lineHeight := range []float64{1.1, 1.2, 1.3, 1.4, 1.5, 1.6} {
			mustRead(t, fmt.Sprint(width, " pixels at ", lineHeight), inTerminal(picture, width, lineHeight, 3*i), text)
		}
	}
}
