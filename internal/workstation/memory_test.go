package workstation_test

import (
	"testing"

	"github.com/pulse-qr/pulse-qr/internal/act/outcome"
	"github.com/pulse-qr/pulse-qr/internal/sim/memstore"
	"github.com/pulse-qr/pulse-qr/internal/sim/rig"
	"github.com/pulse-qr/pulse-qr/internal/sim/rig/rigtest"
)

func TestTheWorkstationRunsOnAStoreThatIsNotSQLite(t *testing.T) {
	b := rigtest.Ready(t, rig.Options{WorkstationStorage: new(memstore.Store)}, nil)
	first := b.Allowed("12.50")
	b.OK(b.Restart(nil))
	again, err := b.Workstation.Result(b.Delegate.Public(), first.ID)
	if err != nil || again.Outcome != outcome.Allow || again.Receipt != first.Receipt || b.Uses() != 1 {
		t.Errorf("after a restart: %+v, %v", again, err)
	}
}
