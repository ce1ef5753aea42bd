package rig

import (
	"context"
	"image"
	"runtime"
	"time"

	"github.com/pulse-qr/pulse-qr/camera"
	"github.com/pulse-qr/pulse-qr/internal/phone"
	"github.com/pulse-qr/pulse-qr/internal/sim/optics"
	"github.com/pulse-qr/pulse-qr/internal/workstation"
	"github.com/pulse-qr/pulse-qr/qrwire"
)

// Lens is a simulated camera, pointed at the other app's code.
type Lens struct {
	screen func() shown
	uptime func() time.Duration
	optics *optics.Camera
	shown  shown
	due    time.Time
	plain  *image.Gray // the picture of what is shown, with plainLight
}

// plainLight leaves out the optics in a browser, where they would take all of the page's one thread.
const plainLight = runtime.GOOS == "js"

// shown is what a screen shows: a wall if there is one, or else a frame.
type shown struct {
	frame qrwire.Frame
	wall  *qrwire.Wall
}

func (s shown) picture() *image.Gray {
	if s.wall != nil {
		return OnScreen(s.wall, s.wall.Picture(), livePanel)
	}
	return s.frame.Picture()
}

// livePanel is the room for walls on the square that a live rig's phone looks at.
var livePanel = qrwire.Room{Width: 640, Height: 640, Finest: 2}

// OnScreen returns all of a room at one pixel a module, with a wall's picture, codes, in its middle.
func OnScreen(wall *qrwire.Wall, codes *image.Gray, room qrwire.Room) *image.Gray {
	scale, surround := wall.Scale, wall.Surround()
	screen := image.NewGray(image.Rect(0, 0, (room.Width+scale-1)/scale, (room.Height+scale-1)/scale))
	for i := range screen.Pix {
		screen.Pix[i] = surround
	}
	corner := screen.Rect.Max.Sub(codes.Rect.Max).Div(2)
	for y := range codes.Rect.Dy() {
		copy(screen.Pix[screen.PixOffset(corner.X, corner.Y+y):], codes.Pix[y*codes.Stride:][:codes.Stride])
	}
	return screen
}

func (r *Rig) addLenses(w *workstation.Config, p *phone.Config) {
	r.Webcam = &Lens{
		uptime: r.Uptime, optics: optics.NewCamera(optics.GoodWebcam, 1),
		screen: func() shown { return shown{frame: r.Phone.Views.Get().Frame} },
	}
	r.PhoneCamera = &Lens{
		uptime: r.Uptime, optics: optics.NewCamera(optics.GoodPhone, 2),
		screen: func() shown {
			view := r.Workstation.Views.Get()
			return shown{view.Frame, view.Wall}
		},
	}
	if w.OpenCamera == nil {
		w.OpenCamera = r.Webcam.open
	}
	if p.OpenCamera == nil {
		p.OpenCamera = r.PhoneCamera.open
	}
}

func (l *Lens) open(string) (camera.Source, error) { return l, nil }

// Next photographs the screen, thirty times a second at most.
func (l *Lens) Next(ctx context.Context) (*image.Gray, error) {
	select {
	case <-ctx.Done():
		return nil, ctx.Err()
	case <-time.After(time.Until(l.due)):
	}
	if plainLight {
		return l.enlarge()
	}
	l.due = time.Now().Add(FrameTime)
	now := l.uptime()
	if screen := l.screen(); screen != l.shown {
		l.shown = screen
		// The screen changed at some time since the last look: take the middle.
		l.optics.Show(screen.picture(), now-FrameTime/2)
	}
	return l.optics.Capture(now), nil
}

// enlarge returns the screen as a perfect camera sees it.
func (l *Lens) enlarge() (*image.Gray, error) {
	const side = 640
	time.Sleep(FrameTime) // however slow the last frame was, so that the page gets its turn
	if screen := l.screen(); screen != l.shown || l.plain == nil {
		l.shown, l.plain = screen, image.NewGray(image.Rect(0, 0, side, side))
		picture := screen.picture()
		if picture == nil || picture.Rect.Empty() {
			return l.plain, nil
		}
		scale := side / picture.Rect.Dx()
		for y := range picture.Rect.Dy() * scale {
			for x := range picture.Rect.Dx() * scale {
				l.plain.Pix[y*side+x] = picture.Pix[y/scale*picture.Stride+x/scale]
			}
		}
	}
	return l.plain, nil
}

// Close does nothing: a lens can be opened again.
func (*Lens) Close() error { return nil }
