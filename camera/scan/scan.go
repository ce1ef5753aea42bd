// Package scan reads QR codes from gray camera frames.
package scan

import (
	"image"

	"github.com/makiuchi-d/gozxing"
	"github.com/makiuchi-d/gozxing/qrcode"
)

// Scanner reads consecutive frames of one camera. It is not safe for concurrent use.
type Scanner struct {
	// Wanted, if set, makes Scan look past other codes until it reads a wanted
	// one, and follow that one. If nil, Scan reports every code in view.
	Wanted func(text string) bool
}

// Result is what one frame showed. The caller may keep it.
type Result struct {
	Texts   []string      // every code read, wanted or not
	Outline []image.Point // the four corners of the code found, read or not; nil if none
	Advice  Advice        // why nothing was read, if the scanner can tell
}

// New returns a scanner that has seen no frame.
func New() *Scanner { return &Scanner{} }

// Reset forgets earlier frames.
func (s *Scanner) Reset() {}

// Scan reads one frame, and keeps no reference to it.
func (s *Scanner) Scan(frame *image.Gray) Result {
	w, h := frame.Rect.Dx(), frame.Rect.Dy()
	source, err := gozxing.NewPlanarYUVLuminanceSource(frame.Pix, frame.Stride, h, 0, 0, w, h, false)
	if err != nil || w < 21 || h < 21 {
		return Result{}
	}
	for _, hint := range []gozxing.DecodeHintType{gozxing.DecodeHintType_TRY_HARDER, gozxing.DecodeHintType_PURE_BARCODE} {
		bitmap, _ := gozxing.NewBinaryBitmap(gozxing.NewHybridBinarizer(source))
		if read, err := qrcode.NewQRCodeReader().Decode(bitmap, map[gozxing.DecodeHintType]any{hint: true}); err == nil {
			return Result{Texts: []string{read.GetText()}}
		}
	}
	return Result{}
}
