package workstationui

import (
	"math/rand/v2"
	"testing"

	"github.com/pulse-qr/pulse-qr/bench/cputime"
	"github.com/pulse-qr/pulse-qr/internal/phone"
	"github.com/pulse-qr/pulse-qr/internal/sim/rig/rigtest"
	"github.com/pulse-qr/pulse-qr/internal/ui/widgets"
	"github.com/pulse-qr/pulse-qr/internal/ui/widgets/widgetstest"
	"github.com/pulse-qr/pulse-qr/internal/workstation"
	"github.com/pulse-qr/pulse-qr/internal/workstation/audit"
	"github.com/pulse-qr/pulse-qr/pulse"
)

// BenchmarkHistory reads and lays out a log of 100,000 approved acts. Nothing is painted.
func BenchmarkHistory(b *testing.B) {
	const acts = 100_000
	d := ready(b)
	pending := d.rig.Ask("pay", "to=Bo", "amount=1")
	d.ok(d.rig.Approve())
	d.link(func(w workstation.View, _ phone.View) bool { return w.Act == nil })
	pending.Wait()
	d.ok(d.rig.Restart(func() error {
		return rigtest.LengthenLog(d.rig.Workstation.Dir(), d.rig.RecoveryKey, acts, func(n int64, act *audit.Record) {
			act.Receipt.IssuedAt -= pulse.Millis(n * 1000)
			act.Entry.Amount = widgets.Count(n, "cent")
		})
	}))
	d = d.open()
	d.Shortcut("4")
	d.Sees("signed receipts")
	list := widgetstest.All[*widgets.History[audit.Record]](d.Content())[0]

	random := rand.New(rand.NewPCG(1, 2))
	for name, move := range map[string]func(){
		"scroll": func() { list.ScrollToOffset(list.GetScrollOffset() + 60) },
		"jump":   func() { list.ScrollTo(random.IntN(acts)) },
	} {
		b.Run(name, func(b *testing.B) {
			list.ScrollTo(acts / 2)
			spent := cputime.Of(func() {
				for b.Loop() {
					move()
					d.Drain()
				}
			})
			b.ReportMetric(spent.Seconds()*1000/float64(b.N), "cpu-ms/op")
		})
	}
}
