//go:build linux

package faults

import (
	"fmt"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/pulse-qr/pulse-qr/client"
	"github.com/pulse-qr/pulse-qr/internal/storage/sqlstore"
	"github.com/pulse-qr/pulse-qr/internal/workstation/audit"
)

func TestKillsAtRandomMoments(t *testing.T) {
	t.Parallel()
	// The apps mostly wait for each other's frames, so several pairs run side by side.
	var lanes sync.WaitGroup
	defer lanes.Wait()
	for lane := range size(1, 4) {
		lanes.Go(func() { t.Run(fmt.Sprint(lane), func(t *testing.T) { newLive(t).survive(lane, size(12, 250)) }) })
	}
}

func (l *live) survive(lane, kills int) {
	r := random(lane)
	running := map[string]process{"workstation": l.start("workstation"), "phone": l.start("phone")}
	restart := func(app string) {
		running[app].kill()
		running[app] = l.start(app)
	}

	// The delegate asks for one act after another, and ends with one that nothing disturbs.
	told := map[string]client.State{}
	dispatching := make(chan struct{})
	var calm atomic.Bool
	var delegate sync.WaitGroup
	delegate.Go(func() {
		for n, done := 0, false; !done && l.t.Context().Err() == nil; n++ {
			id, undisturbed := fmt.Sprint(n), calm.Load()
			result := l.request(id, func(stage client.Stage) {
				if stage == client.Dispatching {
					select {
					case dispatching <- struct{}{}:
					default:
					}
				}
			})
			told[id], done = result.State, undisturbed && n%10 != 7
			if result.Receipt == 0 || done && result.State != client.Allow {
				l.t.Errorf("act %s: %+v", id, result)
				return
			}
		}
	})

	for range kills {
		// A dispatch takes a hundredth of an act's time, so half of the kills are aimed at it.
		app, delay := pick(r, []string{"workstation", "phone"}), time.Duration(r.Int64N(int64(300*time.Millisecond)))
		if r.IntN(2) == 0 {
			app, delay = "workstation", delay/100
			select {
			case <-dispatching:
			case <-time.After(time.Second):
			}
		}
		time.Sleep(delay)
		restart(app)
		count("kills", 1)
	}
	calm.Store(true)
	delegate.Wait()

	// An acknowledged revoke survives a kill.
	restart("phone") // clears its screen, so that the simulated owner has nothing to dismiss
	fmt.Fprintln(running["workstation"].keyboard, "listen")
	fmt.Fprintln(running["phone"].keyboard, "revoke 1")
	select {
	case <-l.acknowledged:
	case <-time.After(patience):
		l.t.Fatal("the revoke was not acknowledged")
	}
	restart("workstation")
	if result := l.request("revoked", nil); result.State != client.Revoked {
		l.t.Errorf("after a revoke and a kill: %+v", result)
	}
	running["workstation"].kill()
	running["phone"].kill()
	l.account(told)
}

// account compares the effects with what the owner typed, what the delegate was told, the log and
// both budgets.
func (l *live) account(told map[string]client.State) {
	effects := l.effects()
	for id, state := range told {
		l.checkOutcome(id, state, effects[id])
		if _, approved := l.approved.Load(id); effects[id] > 0 && !approved {
			l.t.Errorf("act %s ran without an approval", id)
		}
		if state == client.Unknown {
			count("acts that a kill left UNKNOWN", 1)
		}
	}
	verify := l.command("pulse-qr-agent", "log", "verify", "--state", l.path("workstation"))
	if output, err := verify.CombinedOutput(); err != nil {
		l.t.Errorf("log verify: %v: %s", err, output)
	}
	log := must(sqlstore.OpenToRead(l.database("workstation")))
	defer log.Close()
	var consumed, counter, clock int64
	for _, record := range must(audit.Read(log, 1, must(audit.End(log)).ChainLength)) {
		act := record.Entry.Act
		if act == nil {
			continue
		}
		if act.Pulse.Counter <= counter || int64(act.ConsumedAt) < clock {
			l.t.Errorf("act %s went back in counter or time", record.Entry.ID)
		}
		consumed, counter, clock = consumed+1, act.Pulse.Counter, int64(act.ConsumedAt)
		delete(effects, record.Entry.ID)
	}
	const uses = "SELECT sum(CAST(value AS TEXT) ->> '$.spent.uses') FROM documents WHERE key LIKE '%/ticket/%'"
	charged, reserved := number(l.beside("workstation"), uses), number(l.beside("phone"), uses)
	if len(effects) > 0 || charged != consumed || reserved < charged {
		l.t.Errorf("%d acts logged, %d charged, %d reserved by the owner; ran unlogged: %v",
			consumed, charged, reserved, effects)
	}
	count("acts among the kills", len(told))
}
