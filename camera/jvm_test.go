//go:build jvm

package camera

import (
	"bytes"
	"errors"
	"image"
	"testing"
	"time"

	"github.com/pulse-qr/pulse-qr/internal/platform/android/androidtest"
)

func openSimulated(t *testing.T, phone androidtest.Phone, id string) Source {
	t.Helper()
	phone.Set(cameraPermission, "granted")
	source, err := openAndroid(id)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { source.Close() })
	return source
}

// firstPixel is where the sensor's first pixel is in the next frame.
func firstPixel(t *testing.T, source Source) image.Point {
	t.Helper()
	frame, err := source.Next(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	at := bytes.IndexByte(frame.Pix, 255)
	return image.Pt(at%frame.Stride, at/frame.Stride)
}

func TestAndroidFramesFollowTheDisplay(t *testing.T) {
	for side, want := range map[string]struct {
		corner   image.Point
		settings int
	}{Back: {image.Pt(719, 0), 3}, Front: {image.Pt(0, 1279), 2}} {
		t.Run(side, func(t *testing.T) {
			phone := androidtest.Start(t, 35)
			source := openSimulated(t, phone, side)
			if corner := firstPixel(t, source); corner != want.corner || phone.CameraSettings() != want.settings {
				t.Errorf("corner %v, %d settings", corner, phone.CameraSettings())
			}
			phone.Set("rotation", "left")
			for firstPixel(t, source) != image.Pt(0, 0) {
			}
		})
	}
}

func TestAndroidReleasesTheCameraWhilePaused(t *testing.T) {
	phone := androidtest.Start(t, 26)
	source := openSimulated(t, phone, Back)
	for range 5 {
		firstPixel(t, source)
		firstPixel(t, source) // at most one is from before the pause
		phone.Set("front", "no")
		for phone.CameraInUse() {
			time.Sleep(time.Millisecond)
		}
		phone.Set("front", "yes")
	}
}

func TestAndroidReportsAndCleansUpAfterEachFailedCall(t *testing.T) {
	const calls, inUse = 16, -10010
	phone := androidtest.Start(t, 35)
	for call := 1; call <= calls+1; call++ {
		phone.FailCameraCall(call, inUse)
		source := openSimulated(t, phone, Back)
		_, err := source.Next(t.Context())
		source.Close()
		if errors.Is(err, ErrBusy) != (call <= calls) || phone.CameraInUse() {
			t.Errorf("call %d: got %v, in use %v", call, err, phone.CameraInUse())
		}
	}
}

func TestAndroidSaysWhenAnotherAppTakesTheCamera(t *testing.T) {
	phone := androidtest.Start(t, 35)
	source := openSimulated(t, phone, Back)
	firstPixel(t, source)
	phone.TakeCamera()
	var err error
	for err == nil {
		_, err = source.Next(t.Context())
	}
	if !errors.Is(err, ErrBusy) || phone.CameraInUse() {
		t.Errorf("got %v, in use %v", err, phone.CameraInUse())
	}
}

func TestAndroidRefusalIsAskedOnceAndCanBeMended(t *testing.T) {
	phone := androidtest.Start(t, 35)
	phone.Set("answer", "no")
	for range 3 {
		source, err := openAndroid(Back)
		if err == nil {
			_, err = source.Next(t.Context())
		}
		if !errors.Is(err, ErrRefused) || phone.Get("prompts") > "1" {
			t.Fatalf("got %v after %s prompts", err, phone.Get("prompts"))
		}
	}
	firstPixel(t, openSimulated(t, phone, Back))
}
