package optics_test

import (
	"fmt"
	"image"
	"time"

	"github.com/pulse-qr/pulse-qr/internal/sim/optics"
)

func Example() {
	camera := optics.NewCamera(optics.BadWebcam, 1)
	camera.Show(image.NewGray(image.Rect(0, 0, 29, 29)), 0)
	frame := camera.Capture(100 * time.Millisecond)
	fmt.Println(frame.Rect.Size())
	// Output: (640,480)
}
