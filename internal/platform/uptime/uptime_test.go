package uptime

import (
	"testing"
	"time"
)

func TestNowCountsRealTime(t *testing.T) {
	before := Now()
	time.Sleep(20 * time.Millisecond)
	if passed := Now() - before; passed < 19*time.Millisecond || passed > 10*time.Second {
		t.Fatalf("a sleep of 20 ms counted as %v", passed)
	}
}
