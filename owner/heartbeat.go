package owner

import (
	"time"

	"github.com/pulse-qr/pulse-qr/pulse"
)

// Sensor gives heartbeat readings. A borrowed watch can pass, and a compromised
// sensor can invent them.
type Sensor interface {
	// Source must be pulse.SourceFixture for anything but a real Bluetooth sensor.
	Source() pulse.Source
	// Latest returns false if there is no valid reading.
	Latest() (Sample, bool)
}

// Sample is a sensor's latest notification.
type Sample struct {
	BPM int
	// Contact means that skin contact is both supported and detected.
	Contact bool
	// Age is the time since it arrived.
	Age time.Duration
}

// Passes reports whether a pulse issued now, for a ticket with this band, would pass.
func (s Sample) Passes(band pulse.Band) bool {
	return s.Contact && band.Min <= s.BPM && s.BPM <= band.Max && s.Age >= 0 && s.Age < pulse.HeartbeatLife.Duration()
}

// wholeSecond rounds down. A strap may report at each beat, so exact times would give away the rate.
func wholeSecond(t pulse.Millis) pulse.Millis { return t - t%1000 }

func (o *Owner) observe(holding Holding, p pulse.Pulse) (*pulse.Observation, error) {
	salt, err := pulse.NewNonce(o.config.Random)
	if err != nil {
		return nil, err
	}
	observation := pulse.Observation{ObservedAt: wholeSecond(p.IssuedAt)}
	var reading *pulse.Reading
	if sensor := o.config.Sensor; sensor != nil && sensor.Source() == holding.Policy.Heartbeat.Source {
		if sample, ok := sensor.Latest(); ok && sample.BPM >= 0 {
			observation.Passed = sample.Passes(holding.Band)
			observation.ObservedAt = wholeSecond(max(0, p.IssuedAt-pulse.Millis(max(0, sample.Age.Milliseconds()))))
			reading = &pulse.Reading{BPM: sample.BPM, ObservedAt: observation.ObservedAt, Contact: sample.Contact}
		}
	}
	observation.Commitment = pulse.ReadingCommitment(p, reading, salt)
	return &observation, nil
}
