package qrview

import (
	"image"
	"image/color"
	"math"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/canvas"
	"fyne.io/fyne/v2/container"
	"fyne.io/fyne/v2/widget"

	"github.com/pulse-qr/pulse-qr/qrwire"
)

// finestModule is the smallest module worth showing to a camera, in Fyne's units.
const finestModule = 2

// Wall shows a wall of codes in the middle of its room, with every module a whole number of device pixels.
type Wall struct {
	widget.BaseWidget
	onRoom   func(qrwire.Room)
	wall     *qrwire.Wall
	pixels   *image.RGBA // one a module; the graphics card enlarges them
	raster   *canvas.Raster
	surround *canvas.Rectangle
}

// NewWall returns a Wall that shows nothing yet. It tells onRoom its room, also when that has not changed.
func NewWall(onRoom func(qrwire.Room)) *Wall {
	w := &Wall{onRoom: onRoom, pixels: reuse(nil, image.Pt(1, 1))}
	w.raster = canvas.NewRaster(func(int, int) image.Image { return w.pixels })
	w.raster.ScaleMode = canvas.ImageScalePixels
	w.surround = canvas.NewRectangle(color.Gray{Y: new(qrwire.Wall).Surround()})
	w.ExtendBaseWidget(w)
	return w
}

// SetWall shows wall, or nothing for nil. Repeats cost nothing.
func (w *Wall) SetWall(wall *qrwire.Wall) {
	if wall == w.wall {
		return
	}
	w.wall = wall
	if wall != nil {
		picture := wall.Picture()
		w.pixels = reuse(w.pixels, picture.Rect.Size())
		for i, gray := range picture.Pix {
			setGray(w.pixels.Pix, i, gray)
		}
		if gray := (color.Gray{Y: wall.Surround()}); w.surround.FillColor != gray {
			w.surround.FillColor = gray
			w.surround.Refresh()
		}
	}
	w.arrange(w.Size())
	w.raster.Refresh()
}

// CreateRenderer implements fyne.Widget.
func (w *Wall) CreateRenderer() fyne.WidgetRenderer {
	layers := container.NewStack(w.surround, container.NewWithoutLayout(w.raster))
	return wallRenderer{widget.NewSimpleRenderer(layers), w}
}

func (w *Wall) arrange(size fyne.Size) {
	density := w.pixelsPerUnit()
	room := qrwire.Room{
		Width: int(size.Width * density), Height: int(size.Height * density),
		Finest: int(math.Round(float64(finestModule * density))),
	}
	if room.Width <= 0 || room.Height <= 0 {
		return
	}
	w.onRoom(room)
	var drawn image.Point
	if w.wall != nil {
		// A wall that was made for a larger room shrinks, rather than being cropped.
		modules := w.wall.Modules()
		drawn = modules.Mul(min(w.wall.Scale, room.Width/modules.X, room.Height/modules.Y))
	}
	// One of Fyne's painters rounds up, so stay a hair under each whole pixel.
	units := func(pixels int) float32 { return max(float32(pixels)-0.01, 0) / density }
	w.raster.Move(fyne.NewPos(units((room.Width-drawn.X)/2), units((room.Height-drawn.Y)/2)))
	w.raster.Resize(fyne.NewSize(units(drawn.X), units(drawn.Y)))
}

// pixelsPerUnit is not the canvas's Scale, which leaves out the system's own.
func (w *Wall) pixelsPerUnit() float32 {
	screen := fyne.CurrentApp().Driver().CanvasForObject(w)
	if screen == nil {
		return 1
	}
	const far = 10_000
	pixels, _ := screen.PixelCoordinateForPosition(fyne.NewPos(far, 0))
	return float32(pixels) / far
}

type wallRenderer struct {
	fyne.WidgetRenderer
	wall *Wall
}

func (r wallRenderer) Layout(size fyne.Size) {
	r.WidgetRenderer.Layout(size)
	r.wall.arrange(size)
}
