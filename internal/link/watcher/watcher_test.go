package watcher

import (
	"bytes"
	"context"
	"errors"
	"image"
	"image/draw"
	"slices"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/pulse-qr/pulse-qr/camera"
	"github.com/pulse-qr/pulse-qr/camera/scan"
	"github.com/pulse-qr/pulse-qr/qrwire"
)

const frameTime = time.Second / 30

// desk is a camera that films one picture, and a record of what the watcher did.
type desk struct {
	*Watcher
	picture *image.Gray

	mu     sync.Mutex
	fault  error
	opened []string
	isOpen bool
	texts  []string
}

func (d *desk) Next(ctx context.Context) (*image.Gray, error) {
	select {
	case <-time.After(frameTime):
		d.mu.Lock()
		defer d.mu.Unlock()
		return d.picture, d.fault
	case <-ctx.Done():
		return nil, ctx.Err()
	}
}

func (d *desk) Close() error {
	d.with(func() { d.isOpen = false })
	return nil
}

func (d *desk) with(do func()) {
	d.mu.Lock()
	defer d.mu.Unlock()
	do()
}

// after lets time pass, then checks or changes the desk.
func (d *desk) after(wait time.Duration, do func()) {
	time.Sleep(wait)
	synctest.Wait()
	d.with(do)
}

func newDesk(t *testing.T, picture *image.Gray) *desk {
	d := &desk{picture: picture}
	open := func(id string) (source camera.Source, err error) {
		d.with(func() { d.opened, d.isOpen, err = append(d.opened, id), d.fault == nil, d.fault })
		return d, err
	}
	d.Watcher = New(open, func(text string) { d.with(func() { d.texts = append(d.texts, text) }) })
	go d.Run(t.Context())
	return d
}

func TestCameraIsOpenOnlyWhileWanted(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		frame, _ := qrwire.Single(qrwire.ToWebcam, []byte("hello"))
		picture, code := image.NewGray(image.Rect(0, 0, 1280, 720)), frame.Enlarged(8)
		place := code.Rect.Add(image.Pt(800, 300))
		draw.Draw(picture, place, code, image.Point{}, draw.Src)
		d := newDesk(t, picture)

		d.after(time.Second, func() { d.Want(true, camera.Back) })
		d.after(3*frameTime, func() {
			if !slices.Equal(d.texts, []string{frame.Text, frame.Text, frame.Text}) {
				t.Errorf("three frames read as %q", d.texts)
			}
			sight := d.Sights.Get()
			if !sight.On || sight.Preview.Rect.Size() != image.Pt(640, 360) || len(sight.Outline) != 4 {
				t.Fatalf("on %v, preview %v, outline %v", sight.On, sight.Preview.Rect, sight.Outline)
			}
			for _, corner := range sight.Outline {
				if !corner.Mul(2).In(place) {
					t.Errorf("corner %v is off the code", corner)
				}
			}
			d.Want(true, camera.Back)
		})
		d.after(0, func() { d.Want(true, camera.Front) })
		d.after(0, func() { d.Want(false, camera.Front) })
		d.after(0, func() {
			if sight := d.Sights.Get(); d.isOpen || sight.On || sight.Preview != nil {
				t.Error("the camera is still on")
			}
			if !slices.Equal(d.opened, []string{camera.Back, camera.Front}) {
				t.Errorf("opened %q", d.opened)
			}
		})
	})
}

func TestFailureIsShownAndRetriedGently(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		d := newDesk(t, image.NewGray(image.Rect(0, 0, 64, 48)))
		d.Want(true, "")
		d.after(time.Second, func() { d.fault = camera.ErrUnplugged })
		d.after(time.Minute, func() {
			if sight := d.Sights.Get(); !errors.Is(sight.Err, camera.ErrUnplugged) || sight.Preview != nil || d.isOpen {
				t.Errorf("unplugged, the sight is %+v", sight)
			}
			if len(d.opened) > 40 {
				t.Errorf("%d tries in a minute", len(d.opened))
			}
			d.fault = nil
		})
		d.after(lastRetry+frameTime, func() {
			if sight := d.Sights.Get(); sight.Err != nil || sight.Preview == nil {
				t.Errorf("plugged in again, the sight is %+v", sight)
			}
		})
	})
}

func TestAdviceIsSteady(t *testing.T) {
	var view viewfinder
	now, frame := time.Now(), image.NewGray(image.Rect(0, 0, 4, 4))
	var shown []scan.Advice
	film := func(frames int, results ...scan.Result) {
		for i := range frames {
			now = now.Add(frameTime)
			if sight, due := view.update(now, frame, results[i%len(results)]); due {
				shown = slices.Compact(append(shown, sight.Advice))
			}
		}
	}
	far, dark := scan.Result{Advice: scan.TooFar}, scan.Result{Advice: scan.TooDark}
	film(90, dark, scan.Result{}, scan.Result{}, scan.Result{}, scan.Result{})
	film(120, far, dark, far, scan.Result{}, far)
	film(3, scan.Result{Texts: []string{qrwire.Prefix}}, far, far)
	if want := []scan.Advice{scan.None, scan.TooFar, scan.None}; !slices.Equal(shown, want) {
		t.Errorf("the advice went %q", shown)
	}
}

func TestPreviewIsACopyOfAnyCrop(t *testing.T) {
	frame := image.NewGray(image.Rect(0, 0, 9, 9))
	crop := frame.SubImage(image.Rect(3, 3, 9, 9)).(*image.Gray)
	for factor := 1; factor <= 4; factor++ {
		draw.Draw(crop, crop.Rect, image.White, image.Point{}, draw.Src)
		preview := shrink(crop, factor)
		clear(frame.Pix)
		if side := 6 / factor; !bytes.Equal(preview.Pix, bytes.Repeat([]byte{255}, side*side)) {
			t.Errorf("by %d: %v", factor, preview.Pix)
		}
	}
}
