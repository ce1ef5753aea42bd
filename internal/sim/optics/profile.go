package optics

import "time"

// Profile describes a camera, the light, and how the screen is held to it.
// Each seed draws one pose within the profile's limits.
type Profile struct {
	Name          string
	Width, Height int

	Aspect float64 // the screen's width over its height; 0 stands for a square
	Fill   float64 // the height of the screen's picture, as a share of the frame's shorter side
	Tilt   float64 // the most the screen leans away from the lens, in degrees
	Roll   float64 // the most it is turned about the line of sight, in degrees
	Shake  float64 // the hand's tremor, in pixels
	Barrel float64 // how far the lens pulls in the frame's corners; negative is pincushion

	Defocus    float64 // the standard deviation of the lens's blur, in pixels
	Brightness float64 // the screen's full white, where 1 just saturates the sensor
	Black      float64 // the screen's black, as a share of its full white
	Bloom      float64 // the share of light scattered into a wide halo
	Glare      float64 // the peak of a reflection on the glass, on the scale of Brightness
	Moire      float64 // the depth of the beat between the screen's pixels and the sensor's

	Gamma    float64       // the sensor's tone curve; above 1, blurred white eats into black
	Noise    float64       // standard deviation, in gray levels
	JPEG     int           // quality, or 0 for a raw stream
	Exposure time.Duration // how long each row gathers light
	Readout  time.Duration // how much later the last row is exposed than the first

	AutoExposure time.Duration // how slowly the camera's gain follows the light; 0 for a fixed gain
	Hunt         float64       // the most defocus that its search for focus adds now and then, in pixels
}

// AtMonitor is the profile pointed at a 16:9 monitor.
func (p Profile) AtMonitor() Profile {
	p.Aspect = 16.0 / 9
	return p
}

// The named profiles.
var (
	GoodPhone = Profile{
		Name: "good-phone", Width: 1280, Height: 720,
		Fill: 0.7, Tilt: 20, Roll: 10, Shake: 4, Barrel: 0.01,
		Defocus: 0.7, Brightness: 0.85, Black: 0.02, Bloom: 0.03, Glare: 0.05, Moire: 0.15,
		Gamma: 2.2, Noise: 2, Exposure: 8 * time.Millisecond, Readout: 12 * time.Millisecond,
	}
	FullHDPhone = Profile{
		Name: "1080p-phone", Width: 1920, Height: 1080,
		Fill: 0.82, Tilt: 12, Roll: 10, Shake: 4, Barrel: 0.01,
		Defocus: 0.8, Brightness: 0.85, Black: 0.02, Bloom: 0.03, Glare: 0.05, Moire: 0.15,
		Gamma: 2.2, Noise: 2, Exposure: 8 * time.Millisecond, Readout: 12 * time.Millisecond,
	}
	HardPhone = Profile{
		Name: "hard-phone", Width: 1920, Height: 1080,
		Fill: 0.75, Tilt: 20, Roll: 10, Shake: 6, Barrel: 0.02,
		Defocus: 1, Brightness: 0.85, Black: 0.02, Bloom: 0.05, Glare: 0.1, Moire: 0.15,
		Gamma: 2.2, Noise: 4, Exposure: 16 * time.Millisecond, Readout: 20 * time.Millisecond,
		AutoExposure: 400 * time.Millisecond, Hunt: 3,
	}
	GoodWebcam = Profile{
		Name: "good-webcam", Width: 1280, Height: 720,
		Fill: 0.55, Tilt: 20, Roll: 15, Shake: 3, Barrel: 0.03,
		Defocus: 1, Brightness: 1, Black: 0.02, Bloom: 0.05, Glare: 0.08, Moire: 0.04,
		Gamma: 2, Noise: 3, JPEG: 85, Exposure: 10 * time.Millisecond, Readout: 20 * time.Millisecond,
	}
	FairWebcam = Profile{
		Name: "fair-webcam", Width: 1280, Height: 720,
		Fill: 0.45, Tilt: 25, Roll: 20, Shake: 3, Barrel: 0.05,
		Defocus: 1.4, Brightness: 1.3, Black: 0.02, Bloom: 0.08, Glare: 0.12,
		Gamma: 1.8, Noise: 5, JPEG: 70, Exposure: 16 * time.Millisecond, Readout: 25 * time.Millisecond,
	}
	BadWebcam = Profile{
		Name: "bad-webcam", Width: 640, Height: 480,
		Fill: 0.5, Tilt: 25, Roll: 20, Shake: 2.5, Barrel: 0.08,
		Defocus: 1.4, Brightness: 2.2, Black: 0.02, Bloom: 0.12, Glare: 0.15,
		Gamma: 1.8, Noise: 7, JPEG: 55, Exposure: 25 * time.Millisecond, Readout: 30 * time.Millisecond,
	}
)

// Profiles lists the profiles that an approval is tried on, best first.
func Profiles() []Profile {
	return []Profile{GoodPhone, GoodWebcam, FairWebcam, BadWebcam}
}
