package phone_test

import (
	"sync/atomic"
	"testing"
	"time"

	"github.com/pulse-qr/pulse-qr/internal/act/outcome"
	"github.com/pulse-qr/pulse-qr/internal/phone"
	"github.com/pulse-qr/pulse-qr/internal/sim/rig"
	"github.com/pulse-qr/pulse-qr/internal/sim/rig/rigtest"
	"github.com/pulse-qr/pulse-qr/internal/workstation"
	"github.com/pulse-qr/pulse-qr/owner"
	"github.com/pulse-qr/pulse-qr/pulse"
)

type fixture struct{ bpm atomic.Int64 }

func (*fixture) Source() pulse.Source { return pulse.SourceFixture }

func (f *fixture) Latest() (owner.Sample, bool) {
	return owner.Sample{BPM: int(f.bpm.Load()), Contact: true, Age: 700 * time.Millisecond}, f.bpm.Load() > 0
}

func TestALostHeartbeatCancelsThePulseBeforeIt(t *testing.T) {
	sensor := new(fixture)
	sensor.bpm.Store(70)
	options := rig.Options{Phone: phone.Config{Fixture: sensor},
		Workstation: workstation.Config{AcceptTestSensors: true}}
	b := rigtest.Ready(t, options, func(terms *phone.Terms) { terms.Band = &pulse.Band{Min: 60, Max: 80} })
	pending, passing := b.Held()
	b.BytesOf(passing)
	if rigtest.FrameBytes(passing) > 210 {
		t.Errorf("%d bytes", rigtest.FrameBytes(passing))
	}
	sensor.bpm.Store(0)
	b.Phone.Tick()
	b.Verdict(b.Phone.Views.Get().Frame.Text, pulse.Silent)
	b.Verdict(passing, pulse.Silent)
	sensor.bpm.Store(80)
	b.Ends(pending, outcome.Allow)

	sensor.bpm.Store(81)
	b.Pay("2")
	if b.Approve() == nil {
		t.Error("approved out of band")
	}
}
