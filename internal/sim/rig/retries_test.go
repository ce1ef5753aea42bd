package rig_test

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/pulse-qr/pulse-qr/internal/act/outcome"
	"github.com/pulse-qr/pulse-qr/internal/sim/rig"
	"github.com/pulse-qr/pulse-qr/internal/workstation"
)

func TestARetryOfAnActThatRanIsNeverToldThatNothingRan(t *testing.T) {
	b := plain(t)
	b.writeRoute("ship", "title = \"Ship\"\nprogram = \"true\"\n")
	b.ok(b.Workstation.Propose(""))
	b.ok(b.Grant(nil))
	ask := rig.NewAsk(b.Delegate, "ship")
	ask.ID = "release-1"
	pending := b.Submit(ask)
	b.ok(b.Approve())
	b.ends(pending, outcome.Allow)

	b.ok(b.Workstation.Lock())
	b.refused(b.Submit(ask), outcome.Locked, "same id")
	b.ok(b.Workstation.Unlock(b.RecoveryKey))

	other := rig.NewAsk(b.Delegate, "pay", "to=José", "amount=1")
	other.ID = ask.ID
	b.refused(b.Submit(other), outcome.Refused, "result release-1")

	b.ok(os.Remove(filepath.Join(b.Workstation.Dir(), workstation.RoutesFolder, "ship.toml")))
	b.refused(b.Submit(ask), outcome.Pending, "result release-1")
	b.ok(b.Workstation.RemoveDelegate("local"))
	b.refused(b.Submit(ask), outcome.Pending, "result release-1")
	if reply, err := b.Workstation.Result(ask.Delegate, ask.ID); err != nil || reply.Outcome != outcome.Allow {
		t.Fatalf("%+v, %v", reply, err)
	}
}
