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
	"github.com/pulse-qr/pulse-qr/internal/optics"
	"github.com/pulse-qr/pulse-qr/qrwire"
)

// BenchmarkExposure shows an approval for two seconds to a simulated webcam that
// overexposes the screen so many times. It reports the share of frames read in the last second.
func BenchmarkExposure(b *testing.B) {
	const poses, fps = 6, 30
	for _, profile := range []optics.Profile{optics.FairWebcam, optics.BadWebcam} {
		for _, over := range []float64{1, 2, 4, 8, 16} {
			profile.Brightness = over
			b.Run(fmt.Sprintf("%s/%vx", profile.Name, over), func(b *testing.B) {
				for unit, governed := range map[string]bool{"%read-as-is": false, "%read-governed": true} {
					read := 0
					for pose := range uint64(poses) {
						capture := photographApproval(b, profile, pose)
						var wanted, pending, shown int // a new level shows two frames later
						governor, scanner := exposureGovernor{set: func(level int) { wanted = level }}, scan.New()
						for i := range 2 * fps {
							shown, pending = pending, wanted
							frame := capture(shown, time.Duration(i+3)*time.Second/fps)
							if governed {
								governor.observe(frame)
							}
							if i >= fps && len(scanner.Scan(frame).Texts) > 0 {
								read++
							}
						}
					}
					b.ReportMetric(100*float64(read)/(poses*fps), unit)
				}
			})
		}
	}
}

// photographApproval gives the simulated camera an exposure control.
func photographApproval(b *testing.B, profile optics.Profile, pose uint64) func(level int, at time.Duration) *image.Gray {
	noise := sha512.Sum512(nil)
	code, err := qrwire.Single(qrwire.ToWebcam, slices.Repeat(noise[:], 3)[:141])
	must(b, err)
	var cameras [darkestLevel + 1]*optics.Camera
	for level := range cameras {
		p := profile
		p.Brightness, p.Glare = p.Brightness*gainAt(level), p.Glare*gainAt(level)
		cameras[level] = optics.NewCamera(p, pose)
		cameras[level].Show(code.Picture(), 0)
	}
	// The room must darken too. It is what a white screen leaves as it was.
	survey := optics.NewCamera(profile, pose)
	unlit := slices.Clone(survey.Capture(time.Second).Pix)
	survey.Show(&image.Gray{Pix: []byte{255}, Stride: 1, Rect: image.Rect(0, 0, 1, 1)}, time.Second)
	lit := survey.Capture(2 * time.Second).Pix

	return func(level int, at time.Duration) *image.Gray {
		frame, dimming := cameras[level].Capture(at), math.Pow(gainAt(level), 1/profile.Gamma)
		for i, shade := range frame.Pix {
			if int(lit[i])-int(unlit[i]) < 40 {
				frame.Pix[i] = byte(float64(shade) * dimming)
			}
		}
		return frame
	}
}
