package workstationui

import (
	"testing"

	"github.com/pulse-qr/pulse-qr/internal/sim/rig"
)

func TestTheOperatorRejectsOneRequest(t *testing.T) {
	d := ready(t)
	ask := rig.NewAsk(d.rig.Delegate, "pay", "to=Ana", "amount=950")
	ask.Why = "The rent for May"
	pending := d.rig.Submit(ask)
	d.Sees("not verified", "The rent for May")
	d.Tap("Reject…")
	d.Sees("950.00")
	d.Tap("Reject")
	d.Sees("operator rejected")
	if !pending.Wait().Rejected {
		t.Errorf("got %+v", pending.Wait())
	}
}
