//go:build guest

package devices

import (
	"image"
	"os"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/blackjack/webcam"
	"golang.org/x/image/draw"
)

// The virtual camera shows at its input whatever is written to its output, as PAL video in YUYV.
const (
	cameraNode  = "/dev/video0"
	displayNode = "/dev/video1"
)

var pal = image.Rect(0, 0, 720, 576)

// screen is a display that the camera at cameraNode is looking at.
type screen struct {
	yuyv atomic.Pointer[[]byte]
}

func newScreen(t *testing.T) *screen {
	cam, err := webcam.OpenWithCloseOnExec(cameraNode)
	must(t, err)
	defer cam.Close()
	for id, control := range cam.GetControls() {
		switch {
		case control.Name == "Loop Video":
			must(t, cam.SetControl(id, 1))
		case strings.HasPrefix(control.Name, "OSD Text"):
			must(t, cam.SetControl(id, control.Max)) // none
		}
	}
	output, err := os.OpenFile(displayNode, os.O_WRONLY, 0)
	must(t, err)

	s := &screen{}
	s.show(&image.Gray{})
	stopped := make(chan struct{})
	go func() {
		defer close(stopped)
		for t.Context().Err() == nil {
			// Each write waits for the driver to want a frame.
			if _, err := output.Write(*s.yuyv.Load()); err != nil {
				t.Error(err)
				return
			}
		}
	}()
	t.Cleanup(func() { <-stopped; output.Close() })
	return s
}

// show puts picture in the middle of a dark view.
func (s *screen) show(picture *image.Gray) {
	view := image.NewGray(pal)
	draw.NearestNeighbor.Scale(view, image.Rect(120, 48, 600, 528), picture, picture.Rect, draw.Src, nil)
	yuyv := make([]byte, 0, 2*len(view.Pix))
	for _, shade := range view.Pix {
		yuyv = append(yuyv, byte(16+int(shade)*219/255), 128)
	}
	s.yuyv.Store(&yuyv)
}
