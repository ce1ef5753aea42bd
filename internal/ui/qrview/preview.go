package qrview

import (
	"image"
	"image/color"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/canvas"
	"fyne.io/fyne/v2/widget"

	"github.com/pulse-qr/pulse-qr/internal/link/watcher"
)

var (
	minPreviewSize = fyne.NewSize(160, 120)
	// The box lies on a gray picture, so it needs no help from the theme.
	outlineColor = color.NRGBA{R: 0x22, G: 0xd3, B: 0x6b, A: 0xff}
)

// Preview shows the camera's whole picture, as large as fits, with a box on the
// code found. It shows nothing without a picture, and leaves the Sight's advice
// and error to the screen around it.
type Preview struct {
	widget.BaseWidget
	sight    watcher.Sight
	mirrored bool
	pixels   *image.RGBA
}

// NewPreview returns an empty Preview. Mirror a camera that faces its user, or
// aiming feels backwards.
func NewPreview(mirrored bool) *Preview {
	p := &Preview{mirrored: mirrored}
	p.ExtendBaseWidget(p)
	return p
}

// SetSight shows sight.
func (p *Preview) SetSight(sight watcher.Sight) {
	p.sight = sight
	p.Refresh()
}

// SetMirrored flips the picture left to right, or stops doing so.
func (p *Preview) SetMirrored(mirrored bool) {
	p.mirrored = mirrored
	p.Refresh()
}

// CreateRenderer implements fyne.Widget.
func (p *Preview) CreateRenderer() fyne.WidgetRenderer {
	r := &previewRenderer{preview: p, raster: canvas.NewRaster(p.paint)}
	r.raster.ScaleMode = canvas.ImageScaleSmooth // the graphics card scales it; a handset's painter has no Fastest
	r.objects = []fyne.CanvasObject{r.raster}
	for i := range r.sides {
		r.sides[i] = &canvas.Line{StrokeColor: outlineColor, StrokeWidth: 3}
		r.objects = append(r.objects, r.sides[i])
	}
	return r
}

func (p *Preview) hasPicture() bool { return p.sight.Preview != nil && !p.sight.Preview.Rect.Empty() }

func (p *Preview) paint(width, height int) image.Image {
	if !p.hasPicture() {
		return image.NewRGBA(image.Rect(0, 0, 1, 1))
	}
	picture := p.sight.Preview
	// A small preview needs only some of the pixels, and the texture is made anew for each picture.
	step := max(min(picture.Rect.Dx()/max(width, 1), picture.Rect.Dy()/max(height, 1)), 1)
	size := picture.Rect.Size().Div(step)
	p.pixels = reuse(p.pixels, size)
	for y := range size.Y {
		line, row := p.pixels.Pix[y*p.pixels.Stride:], picture.Pix[y*step*picture.Stride:]
		for x := range size.X {
			setGray(line, p.column(x, size.X), row[x*step])
		}
	}
	return p.pixels
}

func (p *Preview) column(x, width int) int {
	if p.mirrored {
		return width - 1 - x
	}
	return x
}

type previewRenderer struct {
	preview *Preview
	raster  *canvas.Raster
	sides   [4]*canvas.Line
	objects []fyne.CanvasObject
}

func (r *previewRenderer) MinSize() fyne.Size           { return minPreviewSize }
func (r *previewRenderer) Objects() []fyne.CanvasObject { return r.objects }
func (r *previewRenderer) Destroy()                     {}

func (r *previewRenderer) Refresh() {
	r.Layout(r.preview.Size())
	r.raster.Refresh()
}

func (r *previewRenderer) Layout(space fyne.Size) {
	p, outline := r.preview, r.preview.sight.Outline
	for _, side := range r.sides {
		side.Hidden = !p.hasPicture() || len(outline) != len(r.sides)
	}
	if !p.hasPicture() {
		return
	}
	size := p.sight.Preview.Rect.Size()
	scale := fit(r.raster, size, space)
	// A code may reach beyond the picture; its box must not.
	place := func(corner image.Point) fyne.Position {
		x, y := min(max(corner.X, 0), size.X-1), min(max(corner.Y, 0), size.Y-1)
		return r.raster.Position().AddXY(scale*float32(p.column(x, size.X)), scale*float32(y))
	}
	for i, side := range r.sides {
		if !side.Hidden {
			side.Position1, side.Position2 = place(outline[i]), place(outline[(i+1)%len(outline)])
		}
	}
}
