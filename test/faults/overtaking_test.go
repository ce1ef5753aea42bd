//go:build linux

package faults

import (
	"fmt"
	"testing"
	"time"

	"github.com/pulse-qr/pulse-qr/gate"
	"github.com/pulse-qr/pulse-qr/internal/act/outcome"
	"github.com/pulse-qr/pulse-qr/internal/sim/gatetest"
)

// The camera goes on delivering between consume and dispatch. Only a failed heartbeat or
// a revoke may stop the act, and they must.
func TestACodeScannedWhileAnActIsInTheGate(t *testing.T) {
	t.Parallel()
	renew := func(s *site) { s.Advance(600 * time.Millisecond) }
	for _, c := range []struct {
		name   string
		change func(*site)
		want   outcome.Outcome
	}{
		{"renewed pulse", renew, outcome.Allow},
		{"failed heartbeat", func(s *site) { s.strap.loose.Store(true); renew(s) }, outcome.Silent},
		{
			"revoke",
			func(s *site) { check(s.Phone.Revoke(s.Phone.Views.Get().Workstations[0].Tickets[0].Hash)) },
			outcome.Revoked,
		},
	} {
		// An approval's first write accepts its pulse.
		for write, moment := range map[int]string{2: "consume", 3: "final check"} {
			t.Run(fmt.Sprint(c.name, " during the ", moment), func(t *testing.T) {
				var store *gatetest.Store
				options := siteOptions{heartbeat: true}
				options.Workstation.WrapStore = func(real gate.Store) gate.Store {
					store = gatetest.Wrap(real)
					return store
				}
				s := newSite(t, options)
				pending := s.ask("1")
				check(s.Approve())
				approval := s.Phone.Views.Get().Frame.Text
				c.change(s)
				next := s.Phone.Views.Get().Frame.Text
				if next == approval || whole(next) == nil {
					t.Fatal("the phone shows nothing new")
				}

				scanned := false
				store.AtWrite(map[int]gatetest.Fault{write: {Late: func() {
					scanned = len(s.effects()) == 0
					s.Workstation.Receive(next)
				}}})
				s.Workstation.Receive(approval)
				reply := pending.Wait()
				s.checkOutcome("1", reply.Outcome, s.effects()["1"])
				if reply.Outcome != c.want || !scanned || s.uses() != 1 {
					t.Fatalf("the act ended %s, with %d charged: %s", reply.Outcome, s.uses(), reply.Reason)
				}
				count("codes scanned during a dispatch", 1)
			})
		}
	}
}
