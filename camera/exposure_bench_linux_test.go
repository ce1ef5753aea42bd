//go:build !android

package camera

import (
	"crypto/sha512"
	"fmt"
	"image"
	"math"
	"slices"
	"testing"
	"time"

	"github.com/pulse-qr/pulse-qr/camera/scan"
	"github.com/pulse-qr/pulse-qr/internal/sim/optics"
	"github.com/pulse-qr/pulse-qr/qrwire"
)

// BenchmarkExposure shows an approval to a simulated webcam that overexposes the
// screen so many times. It reports the simulated time until the approval is read,
// at worst over several poses, and gives up at five seconds.
func BenchmarkExposure(b *testing.B) {
	for _, profile := range []optics.Profile{optics.FairWebcam, optics.BadWebcam} {
		for _, over := range []float64{1, 4, 8, 16, 32} {
			profile.Brightness = over
			b.Run(fmt.Sprintf("%s/%vx", profile.Name, over), func(b *testing.B) {
				for unit, governed := range map[string]bool{"ms-as-is": false, "ms-governed": true} {
					var worst time.Duration
					for pose := range uint64(6) {
						worst = max(worst, timeToRead(b, profile, 100+pose, governed))
					}
					b.ReportMetric(float64(worst.Milliseconds()), unit)
				}
			})
		}
	}
}

func timeToRead(b *testing.B, profile optics.Profile, pose uint64, governed bool) (now time.Duration) {
	noise := sha512.Sum512(nil)
	sender, err := qrwire.NewSender(qrwire.ToWebcam, slices.Repeat(noise[:], 3)[:141])
	must(b, err)
	show, capture := adjustableCamera(profile, pose)
	var wanted, pending, level int // a new level shows two frames later
	governor, scanner := exposureGovernor{set: func(level int) { wanted = level }}, scan.New()
	var receiver qrwire.Receiver
	var due time.Duration
	for ; now < 5*time.Second; now += time.Second / 30 {
		for due <= now {
			code := sender.Next()
			show(code.Picture(), due)
			due += code.Hold
		}
		level, pending = pending, wanted
		frame := capture(level, now)
		if governed {
			governor.observe(frame)
		}
		for _, text := range scanner.Scan(frame).Texts {
			if message, _ := receiver.Add(text); message != nil {
				return now
			}
		}
	}
	return 5 * time.Second
}

// adjustableCamera gives the simulated camera an exposure control.
func adjustableCamera(
	profile optics.Profile, pose uint64,
) (show func(*image.Gray, time.Duration), capture func(int, time.Duration) *image.Gray) {
	var cameras [darkestLevel + 1]*optics.Camera
	for level := range cameras {
		p := profile
		p.Brightness, p.Glare = p.Brightness*gainAt(level), p.Glare*gainAt(level)
		cameras[level] = optics.NewCamera(p, pose)
	}
	// Less exposure must darken the room too. The room is the pixels that a white screen does not
	// change.
	survey := optics.NewCamera(profile, pose)
	unlit := slices.Clone(survey.Capture(time.Second).Pix)
	survey.Show(&image.Gray{Pix: []byte{255}, Stride: 1, Rect: image.Rect(0, 0, 1, 1)}, time.Second)
	lit := survey.Capture(2 * time.Second).Pix

	show = func(picture *image.Gray, at time.Duration) {
		for _, camera := range cameras {
			camera.Show(picture, at)
		}
	}
	return show, func(level int, at time.Duration) *image.Gray {
		frame, dimming := cameras[level].Capture(at), math.Pow(gainAt(level), 1/profile.Gamma)
		for i, shade := range frame.Pix {
			if int(lit[i])-int(unlit[i]) < 40 {
				frame.Pix[i] = byte(float64(shade) * dimming)
			}
		}
		return frame
	}
}
