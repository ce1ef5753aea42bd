package camera

import (
	"image"
	"image/color"
	"testing"
)

func TestWhatIsTransparentContrastsWithWhatIsDrawn(t *testing.T) {
	for ink, backdrop := range map[uint8]uint8{255: 0, 200: 0, 0: 255, 100: 255} {
		picture := image.NewNRGBA(image.Rect(0, 0, 2, 1))
		picture.Set(0, 0, color.Gray{Y: ink})
		gray := toGray(picture)
		darkenBackdrop(gray, picture)
		if gray.Pix[0] != ink || gray.Pix[1] != backdrop {
			t.Errorf("%d on transparent comes out as %v", ink, gray.Pix)
		}
	}
}
