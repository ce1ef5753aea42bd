package workstationui

import (
	"fmt"
	"math/rand/v2"
	"testing"

	"fyne.io/fyne/v2"

	"github.com/pulse-qr/pulse-qr/internal/phone"
	"github.com/pulse-qr/pulse-qr/internal/sim/rig"
	"github.com/pulse-qr/pulse-qr/internal/workstation"
)

func TestOnlyALongDocumentTakesTheScreenAndGivesItBack(t *testing.T) {
	d := ready(t)
	d.writeRoute("review", "title = \"Review\"\nprogram = \"true\"\nargs = [\"{file}\"]\n"+
		"[[field]]\nname = \"file\"\ntype = \"file\"\n")
	d.ok(d.rig.Workstation.Propose("local", "review"))
	d.ok(d.rig.Grant(nil))
	ask := func(lines int) *rig.Pending {
		var file []byte
		for random := rand.New(rand.NewPCG(1, 2)); lines > 0; lines-- {
			file = fmt.Appendf(file, "%x\n", random.Uint64())
		}
		pending := d.rig.Submit(rig.WithFile(rig.NewAsk(d.rig.Delegate, "review"), "file", "a.txt", file))
		d.link(func(w workstation.View, _ phone.View) bool { return w.Wall != nil })
		return pending
	}
	approve := func(pending *rig.Pending) {
		d.ok(d.rig.Approve())
		_, err := d.rig.Finish(pending)
		d.ok(err)
		d.Sees("Approved and done", "Tickets")
		if d.FullScreen() {
			t.Error("the window kept the screen")
		}
	}

	short := ask(10)
	d.Sees("a.txt", "Tickets")
	approve(short)

	for _, escape := range []bool{false, true} {
		long := ask(10_000)
		d.Sees("Point the phone here", "Review: a.txt", "Stop")
		if !d.FullScreen() || d.Shows("Tickets") {
			t.Error("the wall does not have the whole screen")
		}
		if escape {
			d.Key(fyne.KeyEscape)
			d.Sees("a.txt", "Tickets")
		}
		approve(long)
	}
}
