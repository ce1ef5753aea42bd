package phone_test

import (
	"math/rand/v2"
	"testing"
	"time"

	"github.com/pulse-qr/pulse-qr/internal/act/outcome"
	"github.com/pulse-qr/pulse-qr/internal/phone"
	"github.com/pulse-qr/pulse-qr/internal/sim/rig"
	"github.com/pulse-qr/pulse-qr/internal/sim/rig/rigtest"
	"github.com/pulse-qr/pulse-qr/pulse"
)

const (
	mostDrift = 500e-6
	mostSlew  = 1.0 / 12
)

// showApproval holds the phone to the webcam for a second, while its own camera sees nothing.
func showApproval(b rigtest.Bench) (accepted bool) {
	for range 10 {
		if b.Workstation.Receive(b.Phone.Views.Get().Frame.Text).State == pulse.Live {
			return true
		}
		b.Advance(100 * time.Millisecond)
	}
	return false
}

func scanAgain(b rigtest.Bench) {
	for range 6 {
		b.Advance(100 * time.Millisecond)
		b.Phone.Receive(b.Workstation.Views.Get().Frame.Text)
	}
}

func TestUnderAnyDriftAndSlewAPulseLivesFiveSecondsAndAnApprovalGoesThrough(t *testing.T) {
	for seed, slewedPhone := range []bool{false, true} {
		random := rand.New(rand.NewPCG(uint64(seed), 14))
		within := func(most float64) float64 { return most * min(max(4*random.Float64()-2, -1), 1) } // often at an end
		upTo := func(most time.Duration) time.Duration { return time.Duration(random.Int64N(int64(most))) }
		b := rigtest.Ready(t, rig.Options{SlewedPhone: slewedPhone}, nil)
		pass := func(span time.Duration) {
			b.Drift = rig.Drift{WorkstationUptime: within(mostDrift), PhoneUptime: within(mostDrift)}
			b.Drift.WorkstationClock = b.Drift.WorkstationUptime + within(mostSlew)
			if slewedPhone {
				b.Drift.PhoneUptime += within(mostSlew)
			}
			b.Advance(span)
		}
		for round := range 40 {
			pass(upTo(time.Second << random.IntN(11)))
			pending := b.Pay("1")
			act, err := b.Review()
			b.OK(err)
			pass(upTo(75 * time.Second))
			pass(upTo(10 * time.Second))
			b.OK(b.Phone.Approve(act.ID))

			// The workstation takes an approval only with half a second of its window left.
			photo := b.Phone.Views.Get().Frame.Text
			pass(4500 * time.Millisecond)
			for range 12 {
				if b.Workstation.Receive(photo).State == pulse.Live {
					t.Fatalf("seed %d, round %d: an old pulse was taken under %+v", seed, round, b.Drift)
				}
				b.Advance(upTo(time.Second))
			}

			if !showApproval(b) {
				scanAgain(b)
				if b.Phone.Views.Get().Act.Lapsed { // the photo took up much of its 30 seconds
					b.OK(b.Phone.Approve(act.ID))
				}
				pass(upTo(3 * time.Second))
				if !showApproval(b) {
					t.Fatalf("seed %d, round %d: %+v", seed, round, b.Workstation.Views.Get().Verdict)
				}
			}
			b.Ends(pending, outcome.Allow)
			// Otherwise the next round could take this act, once its approval has lapsed, for its own.
			b.PhoneUntil("the outcome", func(p phone.View) bool { return p.Act.Stage == phone.Ended })
		}
	}
}

func TestALongReadNeedsNoSecondScan(t *testing.T) {
	for name, drift := range map[string]rig.Drift{
		"healthy clocks": {},
		"drift":          {WorkstationClock: mostDrift, WorkstationUptime: mostDrift, PhoneUptime: -mostDrift},
		"a slowed clock": {WorkstationClock: -mostSlew},
	} {
		b := rigtest.Plain(t)
		b.Drift = drift
		pending := b.Pay("1")
		act, err := b.Review()
		b.OK(err)
		b.Advance(100 * time.Second)
		b.OK(b.Phone.Approve(act.ID))
		if !showApproval(b) {
			t.Fatalf("%s: %+v", name, b.Workstation.Views.Get().Verdict)
		}
		b.Ends(pending, outcome.Allow)
	}
}

func TestDriftNeverEndsTheActOnShow(t *testing.T) {
	b := rigtest.Plain(t)
	b.Drift.WorkstationUptime = mostDrift
	pending := b.Pay("1")
	act, err := b.Review()
	b.OK(err)
	for range 105 {
		b.Advance(time.Second)
	}
	b.OK(b.Phone.Approve(act.ID))
	b.Ends(pending, outcome.Allow)
}

func TestTheGateGivesBackWhatItGainedOnASlowedClock(t *testing.T) {
	b := rigtest.Plain(t)
	b.Drift.WorkstationClock = -mostSlew
	b.Pay("1")
	b.PhoneUntil("the act", func(p phone.View) bool { return p.Act != nil })
	for range 30 {
		b.Advance(time.Minute)
	}
	b.OK(b.Restart(nil)) // it would refuse a clock that is behind the last time it saw
	b.Allowed("2")
}
