package owner_test

import (
	"math/rand/v2"
	"testing"
	"time"

	"github.com/pulse-qr/pulse-qr/internal/sim/gatetest"
	"github.com/pulse-qr/pulse-qr/owner"
	"github.com/pulse-qr/pulse-qr/pulse"
)

func TestAnAnchorNeverLeadsTheExecutor(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	for i := range 1000 {
		anchor := owner.Anchor{Steady: i%2 == 0}
		rate, mostLag := 1+(random.Float64()-0.5)/500, 0.002
		if !anchor.Steady {
			rate, mostLag = rate*(1+(random.Float64()-0.5)/6), 0.17
		}
		boot := time.Duration(random.Int64N(1e15))
		elapsed := time.Duration(0)
		executor := func() pulse.Millis { return gatetest.Start + pulse.Millis(elapsed.Milliseconds()) }
		uptime := func() time.Duration { return boot + time.Duration(float64(elapsed)*rate) }
		for range 20 {
			age := pulse.Millis(random.Int64N(500))
			hear := pulse.Hear{Session: pulse.Nonce{1}, Open: pulse.Tag{1}, IssuedAt: executor() - age}
			hear.ExpiresAt = hear.IssuedAt + 120_000
			anchor.Hear(hear, uptime())
			wait := time.Second + time.Duration(random.Int64N(1<<random.IntN(37)))
			elapsed += wait
			lag := executor() - anchor.Now(uptime())
			if lag < 0 || float64(lag-age-8) > mostLag*float64(wait.Milliseconds()) {
				t.Fatalf("%+v is %d ms behind the executor after %v", anchor, lag, wait)
			}
		}
	}
}

func TestOnlyAHearThatIsFarBehindSetsTheAnchorBack(t *testing.T) {
	anchor := owner.Anchor{Steady: true}
	hear := func(at pulse.Millis, uptime time.Duration) pulse.Millis {
		anchor.Hear(pulse.Hear{Open: pulse.Tag{1}, IssuedAt: at, ExpiresAt: 120_000}, uptime)
		return anchor.Now(uptime)
	}
	hear(1000, 0)
	if now := hear(1700, time.Second); now < 1990 {
		t.Errorf("a slow hear set it to %d", now)
	}
	if now := hear(1000, time.Second); now < 1990 {
		t.Errorf("an old picture set it to %d", now)
	}
	if now := hear(2000, time.Minute); now > 2000 {
		t.Errorf("after the executor stood still it says %d", now)
	}
}

func TestANewSessionMayMoveTheAnchorBack(t *testing.T) {
	var anchor owner.Anchor
	anchor.Hear(pulse.Hear{Session: pulse.Nonce{1}, IssuedAt: 9_000_000}, time.Hour)
	anchor.Hear(pulse.Hear{Session: pulse.Nonce{2}, IssuedAt: 1000}, time.Hour)
	if now := anchor.Now(time.Hour); now < 990 || now > 1000 {
		t.Fatalf("the anchor says %d", now)
	}
}
