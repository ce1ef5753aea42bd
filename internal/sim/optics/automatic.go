package optics

import (
	"math"
	"math/rand/v2"
	"time"
)

const (
	// meteredLight is the mean that automatic exposure aims at, where 1 saturates.
	meteredLight = 0.25
	// A lens that hunts sweeps out of focus and back for huntLasts, about once in huntEvery.
	huntLasts, huntEvery = 600 * time.Millisecond, 2500 * time.Millisecond
)

// automatic is a camera's own control of its exposure and focus.
type automatic struct {
	profile   Profile
	gain      float64
	meteredAt time.Duration
	metered   bool
	huntPhase time.Duration
}

// newAutomatic starts from whatever the camera saw last, and so up to two stops off.
func newAutomatic(p Profile, seed uint64) *automatic {
	random := rand.New(rand.NewPCG(seed, 0x6175746f))
	return &automatic{
		profile: p, gain: math.Exp2(3*random.Float64() - 1.5),
		huntPhase: time.Duration(random.Int64N(int64(huntEvery))),
	}
}

func (a *automatic) active() bool { return a.profile.AutoExposure > 0 || a.profile.Hunt > 0 }

// hunt is the defocus that the lens adds at a time.
func (a *automatic) hunt(at time.Duration) float64 {
	into := (at + a.huntPhase) % huntEvery
	return a.profile.Hunt * math.Sin(math.Pi*min(1, into.Seconds()/huntLasts.Seconds()))
}

// expose applies the gain to a whole frame's light, and moves it towards what that light asks for.
func (a *automatic) expose(light *plane, at time.Duration) {
	if a.profile.AutoExposure == 0 {
		return
	}
	var sum float64
	for i, l := range light.pix {
		sum += float64(l)
		light.pix[i] = l * float32(a.gain)
	}
	if a.metered {
		wanted := min(meteredLight*float64(len(light.pix))/sum, 16)
		share := 1 - math.Exp(-(at-a.meteredAt).Seconds()/a.profile.AutoExposure.Seconds())
		a.gain *= math.Pow(wanted/a.gain, share)
	}
	a.meteredAt, a.metered = at, true
}
