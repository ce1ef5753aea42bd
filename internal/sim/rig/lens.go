package rig

import (
	"context"
	"image"
	"time"

	"github.com/pulse-qr/pulse-qr/camera"
	"github.com/pulse-qr/pulse-qr/internal/phone"
	"github.com/pulse-qr/pulse-qr/internal/sim/optics"
	"github.com/pulse-qr/pulse-qr/internal/workstation"
	"github.com/pulse-qr/pulse-qr/qrwire"
)

// Lens is a simulated camera, pointed at the other app's code.
type Lens struct {
	screen func() qrwire.Frame
	uptime func() time.Duration
	optics *optics.Camera
	shown  qrwire.Frame
	due    time.Time
}

func (r *Rig) addLenses(w *workstation.Config, p *phone.Config) {
	r.Webcam = &Lens{
		uptime: r.Uptime, optics: optics.NewCamera(optics.GoodWebcam, 1),
		screen: func() qrwire.Frame { return r.Phone.Views.Get().Frame },
	}
	r.PhoneCamera = &Lens{
		uptime: r.Uptime, optics: optics.NewCamera(optics.GoodPhone, 2),
		screen: func() qrwire.Frame { return r.Workstation.Views.Get().Frame },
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
	l.due = time.Now().Add(FrameTime)
	now := l.uptime()
	if frame := l.screen(); frame != l.shown {
		var picture *image.Gray
		l.shown = frame
		if frame.Text != "" {
			picture = frame.Picture()
		}
		// The screen changed at some time since the last look: take the middle.
		l.optics.Show(picture, now-FrameTime/2)
	}
	return l.optics.Capture(now), nil
}

// Close does nothing: a lens can be opened again.
func (*Lens) Close() error { return nil }
