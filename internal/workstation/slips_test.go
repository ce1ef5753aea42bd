package workstation_test

import (
	"testing"

	"github.com/pulse-qr/pulse-qr/internal/phone"
	"github.com/pulse-qr/pulse-qr/internal/sim/rig/rigtest"
)

func TestAnEmptyNameRemovesNoDelegate(t *testing.T) {
	b := rigtest.Plain(t)
	if err := b.Workstation.RemoveDelegate(" "); err == nil || len(b.Workstation.Views.Get().Delegates) != 1 {
		t.Fatal("the only delegate was removed")
	}
}

func TestAStoppedGateStillAcknowledgesARevoke(t *testing.T) {
	b := rigtest.Plain(t)
	b.OK(b.Workstation.Stop())
	b.OK(b.Workstation.Look(true))
	b.OK(b.Phone.Revoke(b.Ticket().Hash))
	b.PhoneUntil("the acknowledgement", func(p phone.View) bool { return p.Revoke.Acknowledged })
}
