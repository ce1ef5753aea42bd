package qrview

import (
	"encoding/binary"
	"image"

	"fyne.io/fyne/v2"
)

// reuse returns an image of the given size, and keeps the old one if it fits.
// Fyne uploads RGBA as it is, and would copy any other kind on every frame.
func reuse(old *image.RGBA, size image.Point) *image.RGBA {
	if old != nil && old.Rect.Size() == size {
		return old
	}
	return image.NewRGBA(image.Rectangle{Max: size})
}

func setGray(line []uint8, x int, gray uint8) {
	binary.LittleEndian.PutUint32(line[4*x:], 0xff000000|uint32(gray)*0x010101)
}

// fit centres object in space, as large as it can be in the given shape, and
// returns its units per unit of that shape.
func fit(object fyne.CanvasObject, shape image.Point, space fyne.Size) (scale float32) {
	scale = min(space.Width/float32(shape.X), space.Height/float32(shape.Y))
	size := fyne.NewSize(scale*float32(shape.X), scale*float32(shape.Y))
	object.Resize(size)
	object.Move(fyne.NewPos((space.Width-size.Width)/2, (space.Height-size.Height)/2))
	return scale
}
