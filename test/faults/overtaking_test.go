//go:build linux

package faults

import (
	"database/sql/driver"
	"runtime"
	"slices"
	"strings"
	"testing"
	"time"

	"modernc.org/sqlite"

	"github.com/pulse-qr/pulse-qr/internal/audit"
)

// A trigger that calls hold() keeps its write open from one message on this channel to the next.
var held = make(chan struct{})

func init() {
	sqlite.MustRegisterScalarFunction("hold", 0, func(*sqlite.FunctionContext, []driver.Value) (driver.Value, error) {
		held <- struct{}{}
		<-held
		return nil, nil
	})
}

// scanMeanwhile returns once the workstation has done all that it can with a code while its database is busy.
func (s *site) scanMeanwhile(text string) (done chan struct{}) {
	done = make(chan struct{})
	go func() {
		defer close(done)
		s.Workstation.Receive(text)
	}()
	waits := func(stack string) bool {
		return strings.Contains(stack, "scanMeanwhile.func") && strings.Contains(stack, "database/sql.")
	}
	for stacks := make([]byte, 1<<20); ; {
		select {
		case <-done:
			return done
		case <-time.After(time.Millisecond):
		}
		if slices.ContainsFunc(strings.Split(string(stacks[:runtime.Stack(stacks, true)]), "\n\n"), waits) {
			return done
		}
	}
}

// The camera goes on delivering while the gate consumes. Only a failed heartbeat or a revoke may stop the act, and they must.
func TestACodeScannedWhileAnActIsConsumed(t *testing.T) {
	renew := func(s *site) { s.Advance(600 * time.Millisecond) }
	for _, c := range []struct {
		name   string
		change func(*site)
		want   audit.Outcome
	}{
		{"renewed pulse", renew, audit.Allow},
		{"failed heartbeat", func(s *site) { s.strap.loose.Store(true); renew(s) }, audit.Silent},
		{"revoke", func(s *site) { check(s.Phone.Revoke(s.Phone.Views.Get().Workstations[0].Tickets[0].Hash)) }, audit.Revoked},
	} {
		t.Run(c.name, func(t *testing.T) {
			s := newSite(t, siteOptions{heartbeat: true})
			must(s.beside("workstation").Exec("CREATE TRIGGER slow AFTER INSERT ON documents WHEN new.key LIKE 'gate/act/%' BEGIN SELECT hold(); END"))
			pending := s.ask("1")
			check(s.Approve())
			approval := s.Phone.Views.Get().Frame.Text
			c.change(s)
			next := s.Phone.Views.Get().Frame.Text
			if next == approval || whole(next) == nil {
				t.Fatal("the phone shows nothing new")
			}

			s.Workstation.Receive(approval)
			select {
			case <-held:
			case <-time.After(patience):
				t.Fatal("the approval was not consumed")
			}
			scanned := s.scanMeanwhile(next)
			held <- struct{}{}
			<-scanned
			reply := pending.Wait()
			if s.checkOutcome("1", reply.Outcome, s.effects()["1"]); reply.Outcome != c.want {
				t.Fatalf("the act ended %s: %s", reply.Outcome, reply.Reason)
			}
			count("codes scanned during consume", 1)
		})
	}
}
