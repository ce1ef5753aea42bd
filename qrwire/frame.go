package qrwire

import (
	"cmp"
	"image"
	"time"

	qrcode "github.com/skip2/go-qrcode"
)

// Level is a QR error-correction level.
type Level uint8

// A code survives the loss of about 7%, 15%, 25% or 30% of itself.
const (
	LevelL = Level(qrcode.Low)
	LevelM = Level(qrcode.Medium)
	LevelQ = Level(qrcode.High)
	LevelH = Level(qrcode.Highest)
)

// Frame is one QR code and how to show it. The zero Frame shows nothing.
type Frame struct {
	Text  string
	Hold  time.Duration // how long to show it
	Level Level
	White uint8 // gray value of the light modules; 0 stands for 255
}

// Picture draws the code at one pixel a module, dark on light, with its quiet
// zone. It is empty for the zero Frame, and for a Text that no QR code holds.
func (f Frame) Picture() *image.Gray { return f.Enlarged(1) }

// Enlarged is Picture with each module pixelsPerModule wide.
func (f Frame) Enlarged(pixelsPerModule int) *image.Gray {
	code, err := qrcode.New(f.Text, qrcode.RecoveryLevel(f.Level))
	if err != nil || pixelsPerModule < 1 {
		return &image.Gray{}
	}
	modules := code.Bitmap()
	side := len(modules) * pixelsPerModule
	picture := image.NewGray(image.Rect(0, 0, side, side))
	white := cmp.Or(f.White, 255)
	for y, row := range modules {
		band := picture.Pix[y*pixelsPerModule*side:][:pixelsPerModule*side]
		for x := range side {
			if !row[x/pixelsPerModule] {
				band[x] = white
			}
		}
		for line := side; line < len(band); line += side {
			copy(band[line:], band[:side])
		}
	}
	return picture
}
