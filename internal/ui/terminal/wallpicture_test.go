package terminal

import (
	"bytes"
	"image/color"
	"image/png"
	"testing"

	"github.com/pulse-qr/pulse-qr/qrwire"
)

func TestWallPictureHasEveryModuleAtItsScaleAndWhite(t *testing.T) {
	for scale, white := range map[int]uint8{1: 255, 2: 0, 3: 200, 14: 160} {
		wall := &qrwire.Wall{
			Layout: qrwire.Layout{Columns: 2, Rows: 1, Version: 11, Scale: scale},
			Texts:  []string{qrwire.Prefix + "123", qrwire.Prefix + "456"}, White: white,
		}
		picture, err := png.Decode(bytes.NewReader(wallPNG(wall)))
		if err != nil {
			t.Fatal(err)
		}
		size, modules := picture.Bounds().Size(), wall.Picture()
		if size != wall.Modules().Mul(scale) {
			t.Fatalf("scale %d: the picture is %v", scale, size)
		}
		for i := range size.X * size.Y {
			x, y := i%size.X, i/size.X
			if got, want := color.GrayModel.Convert(picture.At(x, y)), modules.At(x/scale, y/scale); got != want {
				t.Fatalf("scale %d: %v at %d, %d, want %v", scale, got, x, y, want)
			}
		}
	}
}
