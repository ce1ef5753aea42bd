package workstationui

import (
	"testing"

	"fyne.io/fyne/v2"

	"github.com/pulse-qr/pulse-qr/internal/ui/widgets"
	"github.com/pulse-qr/pulse-qr/internal/ui/widgets/widgetstest"
	"github.com/pulse-qr/pulse-qr/internal/workstation/audit"
)

func TestTheOperatorReconcilesFromTheHistory(t *testing.T) {
	d := ready(t)
	d.writeRoute("ship", "title = \"Ship\"\nprogram = \"false\"\nreconcile = [\"true\"]\n")
	d.ok(d.rig.Workstation.Propose("", "ship"))
	d.ok(d.rig.Grant(nil))
	pending := d.rig.Ask("ship")
	d.ok(d.rig.Approve())
	_, err := d.rig.Finish(pending)
	d.ok(err)
	act := *d.view().Last
	d.ok(d.rig.Workstation.Stop())

	openAct := func() {
		d.Shortcut("4")
		d.Sees("signed receipts")
		list := widgetstest.All[*widgets.History[audit.Record]](d.Content())[0]
		list.Select(int(d.view().Last.Receipt.Sequence - act.Receipt.Sequence))
		d.Sees("Approved, but it failed")
	}
	openAct()
	d.Tap("Reconcile")
	d.Sees("found that the act took effect")
	d.Key(fyne.KeyEscape)
	d.Sees("RECONCILED")
	openAct()
	d.Sees("found that the act took effect")
}
