package qrview

import (
	"bytes"
	"fmt"
	"image"
	"image/color"
	"image/draw"
	"math/rand/v2"
	"slices"
	"testing"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/test"

	"github.com/pulse-qr/pulse-qr/camera/scan"
	"github.com/pulse-qr/pulse-qr/internal/link/watcher"
	"github.com/pulse-qr/pulse-qr/qrwire"
)

func show(t *testing.T, object fyne.CanvasObject, size fyne.Size, scale float32) fyne.Canvas {
	test.NewTempApp(t)
	window := test.NewTempWindow(t, object)
	window.SetPadded(false)
	window.Canvas().(interface{ SetScale(float32) }).SetScale(scale)
	window.Resize(size)
	return window.Canvas()
}

func grayShot(c fyne.Canvas) *image.Gray {
	shot := c.Capture()
	gray := image.NewGray(shot.Bounds())
	draw.Draw(gray, gray.Rect, shot, image.Point{}, draw.Src)
	return gray
}

// extent is the box around every pixel of one gray value.
func extent(picture *image.Gray, value uint8) (box image.Rectangle) {
	for i, gray := range picture.Pix {
		if x, y := i%picture.Stride, i/picture.Stride; gray == value {
			box = box.Union(image.Rect(x, y, x+1, y+1))
		}
	}
	return box
}

func TestCodeIsExactAndSteadyAtAnyScale(t *testing.T) {
	for _, scale := range []float32{1, 1.3, 2} {
		t.Run(fmt.Sprint(scale), func(t *testing.T) {
			code := NewCode()
			screen := show(t, code, fyne.NewSize(411, 333), scale)
			var square image.Rectangle
			for _, size := range []int{20, 141, 600} {
				frame, err := qrwire.Single(qrwire.ToWebcam, bytes.Repeat([]byte("pay"), size)[:size])
				if err != nil {
					t.Fatal(err)
				}
				frame.White = 180
				code.SetFrame(frame)
				shot := grayShot(screen)

				light := extent(shot, frame.White)
				if square.Empty() {
					square = light
				}
				if light != square || light.Dy() < shot.Rect.Dy()-1 {
					t.Errorf("%d bytes: the square is %v, was %v, in %v", size, light, square, shot.Rect)
				}
				want := frame.Enlarged(light.Dy() / frame.Picture().Rect.Dx())
				origin := extent(shot, 0).Min.Sub(extent(want, 0).Min)
				got := image.NewGray(want.Rect)
				draw.Draw(got, got.Rect, shot, origin, draw.Src)
				if !bytes.Equal(got.Pix, want.Pix) {
					t.Errorf("%d bytes: the screen does not hold the whole code at whole pixels", size)
				}
				if texts := scan.New().Scan(shot).Texts; !slices.Contains(texts, frame.Text) {
					t.Errorf("%d bytes: the screenshot reads as %q", size, texts)
				}
			}
			code.SetFrame(qrwire.Frame{})
			if left := extent(grayShot(screen), 180); !left.Empty() {
				t.Errorf("the zero Frame left %v on screen", left)
			}
		})
	}
}

func TestPreviewMirrorsPictureAndBoxTogether(t *testing.T) {
	picture := image.NewGray(image.Rect(0, 0, 160, 90))
	draw.Draw(picture, image.Rect(10, 20, 50, 60), image.White, image.Point{}, draw.Src)
	sight := watcher.Sight{On: true, Preview: picture, Outline: []image.Point{{10, 20}, {50, 20}, {50, 60}, {10, 60}}}

	preview := NewPreview(false)
	screen := show(t, preview, fyne.NewSize(320, 240), 1)
	preview.SetSight(sight)
	for mirrored, middle := range map[bool]int{false: 60, true: 260} {
		preview.SetMirrored(mirrored)
		shot := screen.Capture()
		// The picture is doubled, and starts 30 pixels down.
		if got := color.GrayModel.Convert(shot.At(middle, 110)); got != (color.Gray{Y: 255}) {
			t.Errorf("mirrored %v: the code's place shows %v", mirrored, got)
		}
		if got := color.NRGBAModel.Convert(shot.At(middle, 70)); got != outlineColor {
			t.Errorf("mirrored %v: the box's top shows %v", mirrored, got)
		}
	}

	preview.SetSight(watcher.Sight{})
	shot := grayShot(screen)
	if slices.Min(shot.Pix) != slices.Max(shot.Pix) {
		t.Error("a closed camera left something on screen")
	}
}

func TestWallFillsItsRoomAtWholePixels(t *testing.T) {
	blob := make([]byte, 50_000)
	_, _ = rand.NewChaCha8([32]byte{}).Read(blob)
	for _, scale := range []float32{1, 1.3, 2} {
		bulk, _ := qrwire.NewBulk(blob, rand.NewChaCha8([32]byte{}))
		sender, _ := qrwire.NewWallSender([]byte("summary"), bulk)
		view := NewWall(sender.SetRoom)
		screen := show(t, view, fyne.NewSize(911, 533), scale)
		wall := sender.Next()
		view.SetWall(wall)
		shot, modules := grayShot(screen), wall.Picture()

		light := extent(shot, 255)
		if light.Size() != modules.Rect.Size().Mul(wall.Scale) || 10*light.Dx()*light.Dy() < 7*len(shot.Pix) {
			t.Fatalf("scale %v: %+v covers %v of %v", scale, wall.Layout, light, shot.Rect)
		}
		for y := range light.Dy() {
			for x := range light.Dx() {
				if shot.GrayAt(light.Min.X+x, light.Min.Y+y) != modules.GrayAt(x/wall.Scale, y/wall.Scale) {
					t.Fatalf("scale %v: pixel %d, %d is not its module's", scale, x, y)
				}
			}
		}
	}
}
