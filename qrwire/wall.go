package qrwire

import (
	"cmp"
	"image"
	"strings"
	"sync"
	"time"

	"rsc.io/qr/coding"
)

// wholeMonitor is about what one wall of a whole monitor holds.
const wholeMonitor = 16 << 10

// Wall is a grid of QR codes that are shown together. It never changes once made.
type Wall struct {
	Layout
	Texts []string      // one frame for each code, row by row
	Hold  time.Duration // how long to show it
	White uint8         // gray value of the light modules; 0 stands for 255
	// Long says that message and bulk are long enough to be worth a whole monitor.
	Long bool
}

// Surround is the gray to draw round the wall. It gives as much light as the codes do, so that the screen
// does not flash when the grid changes.
func (w *Wall) Surround() uint8 { return w.white() - w.white()/4 }

func (w *Wall) white() uint8 { return cmp.Or(w.White, 255) }

// Picture draws the wall at one pixel a module, dark on light. A text that is no frame, or too long, stays light.
func (w *Wall) Picture() *image.Gray {
	picture, white := image.NewGray(image.Rectangle{Max: w.Modules()}), w.white()
	for i := range picture.Pix {
		picture.Pix[i] = white
	}
	for i, text := range w.Texts {
		code, err := plans[w.Version]().Encode(coding.Alpha(Prefix), coding.Num(strings.TrimPrefix(text, Prefix)))
		if err != nil {
			continue
		}
		left, top := quietZone+i%w.Columns*w.pitch(), quietZone+i/w.Columns*w.pitch()
		for y := range code.Size {
			row, dark := picture.Pix[picture.PixOffset(left, top+y):][:code.Size], code.Bitmap[y*code.Stride:]
			for x := range row {
				row[x] = (dark[x/8]>>(7-x%8)&1 - 1) & white
			}
		}
	}
	return picture
}

// plans have a fixed mask. Choosing among the eight is most of an encoder's work, and does nothing for ciphertext.
var plans = func() (plans [coding.MaxVersion + 1]func() *coding.Plan) {
	const mask = 4
	for version := range plans {
		plans[version] = sync.OnceValue(func() *coding.Plan {
			plan, _ := coding.NewPlan(coding.Version(version), coding.L, mask) // fails only on a wrong version
			return plan
		})
	}
	return plans
}()
