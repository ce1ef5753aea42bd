// Command acts measures whole acts through the real workstation, on synced SQLite.
// It prints each figure beside its target, and exits 1 on a miss.
package main

import (
	"errors"
	"fmt"
	"os"
	"slices"
	"time"

	"github.com/alecthomas/kong"

	"github.com/pulse-qr/pulse-qr/internal/act/outcome"
	"github.com/pulse-qr/pulse-qr/internal/phone"
	"github.com/pulse-qr/pulse-qr/internal/sim/rig"
	"github.com/pulse-qr/pulse-qr/internal/workstation"
	"github.com/pulse-qr/pulse-qr/pulse"
)

type commands struct {
	Dir string `default:"dist" type:"path" help:"Where state is kept meanwhile. It should be on a real disk."`

	Dispatch dispatchCommand `cmd:"" help:"From approval bytes to the start of dispatch."`
	HTTP     httpCommand     `cmd:"" name:"http" help:"From approval bytes to a provider's first byte."`
	Search   searchCommand   `cmd:"" help:"Searching a long history, in both apps."`
	History  historyCommand  `cmd:"" help:"What a long history costs a request, and log verify."`
}

// run is one measurement's scratch folder, and whether it has missed a target.
type run struct {
	dir    string
	missed bool
}

func main() {
	var given commands
	parser := kong.Parse(&given)
	parser.FatalIfErrorf(os.MkdirAll(given.Dir, 0o755))
	dir, err := os.MkdirTemp(given.Dir, "bench-")
	parser.FatalIfErrorf(err)
	r := &run{dir: dir}
	err = parser.Run(r)
	if err == nil && r.missed {
		err = errors.New("a target was missed")
	}
	parser.FatalIfErrorf(errors.Join(err, os.RemoveAll(dir)))
}

func (r *run) report(what string, figure, target float64, unit, aside string) {
	verdict := "met"
	if figure > target {
		verdict, r.missed = "MISSED", true
	}
	fmt.Printf("%-52s %7.2f %-2s  target at most %g %s: %-6s %s\n", what, figure, unit, target, unit, verdict, aside)
}

// percentile is in milliseconds.
func percentile(times []time.Duration, percent int) float64 {
	return slices.Sorted(slices.Values(times))[len(times)*percent/100].Seconds() * 1000
}

// grant pairs a rig, and gives it a ticket that a benchmark cannot use up.
func grant(r *rig.Rig, band *pulse.Band, routes ...string) error {
	if err := errors.Join(r.Pair(), r.Workstation.Propose("", routes...)); err != nil {
		return err
	}
	return r.Grant(func(terms *phone.Terms) { terms.MaxUses, terms.Budgets["pay"], terms.Band = 1e9, 1e12, band })
}

// timing is when one act passed each point.
type timing struct {
	asked, shown, scanned, dispatched, answered time.Time
	reply                                       workstation.Reply
}

func act(r *rig.Rig, route string, fields ...string) (t timing, err error) {
	t.asked = time.Now()
	pending := r.Ask(route, fields...)
	r.Settle()
	t.shown = time.Now()
	if err := r.Approve(); err != nil {
		return t, err
	}
	approval := r.Phone.Views.Get().Frame.Text
	t.scanned = time.Now()
	if verdict := r.Workstation.Receive(approval); verdict.State != pulse.Live {
		return t, fmt.Errorf("the approval was not taken: %+v", verdict)
	}
	r.Settle()
	t.dispatched = time.Now()
	t.reply = pending.Wait()
	t.answered = time.Now()
	if t.reply.Outcome != outcome.Allow {
		return t, fmt.Errorf("the act ended %s: %s", t.reply.Outcome, t.reply.Reason)
	}
	return t, nil
}

func pay(r *rig.Rig) (timing, error) { return act(r, "pay", "to=José", "amount=12.50") }
