package owner_test

import (
	"math/rand/v2"
	"testing"
	"time"

	"github.com/pulse-qr/pulse-qr/internal/sim/gatetest"
	"github.com/pulse-qr/pulse-qr/owner"
	"github.com/pulse-qr/pulse-qr/pulse"
)

func TestAnAnchorNeverLeadsTheExecutorNorGoesBack(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	for range 1000 {
		drift := (random.Float64() - 0.5) / 1000
		boot := time.Duration(random.Int64N(1e15))
		var anchor owner.Anchor
		var elapsed time.Duration
		var previous pulse.Millis
		executor := func() pulse.Millis { return gatetest.Start + pulse.Millis(elapsed.Milliseconds()) }
		uptime := func() time.Duration { return boot + time.Duration(float64(elapsed)*(1+drift)) }
		for range 20 {
			age := pulse.Millis(random.Int64N(1 << random.IntN(16)))
			anchor.Hear(pulse.Hear{Session: pulse.Nonce{1}, IssuedAt: executor() - age}, uptime())
			wait := time.Duration(random.Int64N(1 << random.IntN(37)))
			elapsed += wait
			now := anchor.Now(uptime())
			if lag := executor() - now; now < previous || lag < 0 || lag > age+pulse.Millis(wait.Milliseconds())/500+2 {
				t.Fatalf("%d ms behind the executor, %d after its last reading", lag, now-previous)
			}
			previous = now
		}
	}
}

func TestANewSessionMayMoveTheAnchorBack(t *testing.T) {
	var anchor owner.Anchor
	anchor.Hear(pulse.Hear{Session: pulse.Nonce{1}, IssuedAt: 9_000_000}, time.Hour)
	anchor.Hear(pulse.Hear{Session: pulse.Nonce{2}, IssuedAt: 1000}, time.Hour)
	if now := anchor.Now(time.Hour); now != 1000 {
		t.Fatalf("the anchor says %d", now)
	}
}
