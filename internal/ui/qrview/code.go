// Package qrview has the Fyne widgets of the optical link: [Code] and [Wall] show
// frames so that a camera can read them, and [Preview] shows what our camera sees.
// Like any widget's, their methods belong on Fyne's goroutine (fyne.Do).
package qrview

import (
	"image"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/canvas"
	"fyne.io/fyne/v2/widget"

	"github.com/pulse-qr/pulse-qr/qrwire"
)

// minCodeSide gives the densest frame a Sender makes two pixels a module.
const minCodeSide = 240

// Code shows a frame in the largest square that fits, dark on light in any
// theme. Every module is a whole number of device pixels; what is left over
// widens the border, so the square keeps its size from frame to frame.
type Code struct {
	widget.BaseWidget
	frame   qrwire.Frame
	picture *image.Gray
	pixels  *image.RGBA
}

// NewCode returns a Code that shows nothing yet.
func NewCode() *Code {
	c := &Code{picture: &image.Gray{}}
	c.ExtendBaseWidget(c)
	return c
}

// SetFrame shows frame, or nothing for the zero Frame. Repeats cost nothing.
func (c *Code) SetFrame(frame qrwire.Frame) {
	frame.Hold = 0
	if frame != c.frame {
		c.frame, c.picture = frame, frame.Picture()
		c.Refresh()
	}
}

// CreateRenderer implements fyne.Widget.
func (c *Code) CreateRenderer() fyne.WidgetRenderer {
	raster := canvas.NewRaster(c.paint)
	raster.ScaleMode = canvas.ImageScalePixels
	return &codeRenderer{widget.NewSimpleRenderer(raster), raster}
}

// paint is given the raster's size in device pixels.
func (c *Code) paint(width, height int) image.Image {
	modules := c.picture.Rect.Dx()
	// Squeezed below one pixel a module, the code shrinks rather than being cropped.
	width, height = max(width, modules, 1), max(height, modules, 1)
	c.pixels = reuse(c.pixels, image.Pt(width, height))
	if modules == 0 {
		clear(c.pixels.Pix)
		return c.pixels
	}

	scale := min(width, height) / modules
	// A position outside the picture takes the border's colour.
	moduleAt := func(pixel, side int) int {
		return min(max(pixel-(side-modules*scale)/2, 0)/scale, modules-1)
	}
	var above []uint8
	for y := range height {
		line := c.pixels.Pix[y*c.pixels.Stride:][:c.pixels.Stride]
		if row := moduleAt(y, height); y > 0 && row == moduleAt(y-1, height) {
			copy(line, above)
		} else {
			for x := range width {
				setGray(line, x, c.picture.Pix[row*c.picture.Stride+moduleAt(x, width)])
			}
		}
		above = line
	}
	return c.pixels
}

type codeRenderer struct {
	fyne.WidgetRenderer
	raster *canvas.Raster
}

func (r *codeRenderer) MinSize() fyne.Size    { return fyne.NewSquareSize(minCodeSide) }
func (r *codeRenderer) Layout(size fyne.Size) { fit(r.raster, image.Pt(1, 1), size) }
