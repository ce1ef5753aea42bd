package rig_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/pulse-qr/pulse-qr/internal/act/outcome"
	"github.com/pulse-qr/pulse-qr/internal/phone"
	"github.com/pulse-qr/pulse-qr/internal/sim/rig"
	"github.com/pulse-qr/pulse-qr/internal/workstation"
	"github.com/pulse-qr/pulse-qr/pulse"
	"github.com/pulse-qr/pulse-qr/qrwire"
)

type bench struct {
	*rig.Rig
	t *testing.T
}

// ready returns apps that are paired, with a ticket for the practice route.
func ready(t *testing.T, options rig.Options, edit func(*phone.Terms)) bench {
	t.Helper()
	r, err := rig.New(t.TempDir(), options)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { r.Close() })
	b := bench{r, t}
	b.ok(r.Pair())
	b.ok(r.Grant(edit))
	return b
}

func plain(t *testing.T) bench { return ready(t, rig.Options{}, nil) }

func (b bench) ok(err error) {
	b.t.Helper()
	if err != nil {
		b.t.Fatal(err)
	}
}

func (b bench) pay(amount string) *rig.Pending { return b.Ask("pay", "to=José", "amount="+amount) }

func (b bench) ends(pending *rig.Pending, want outcome.Outcome) workstation.Reply {
	b.t.Helper()
	reply, err := b.Finish(pending)
	if err != nil || reply.Outcome != want {
		b.t.Fatalf("got %s (%s), %v; want %s", reply.Outcome, reply.Reason, err, want)
	}
	return reply
}

func (b bench) refused(pending *rig.Pending, want outcome.Outcome, reason string) {
	b.t.Helper()
	if reply := pending.Wait(); reply.Outcome != want || !strings.Contains(reply.Reason, reason) {
		b.t.Fatalf("got %s (%s); want %s (%s)", reply.Outcome, reply.Reason, want, reason)
	}
}

func (b bench) allowed(amount string) workstation.Reply {
	b.t.Helper()
	pending := b.pay(amount)
	b.ok(b.Approve())
	return b.ends(pending, outcome.Allow)
}

// held approves a payment, and returns the approval that the workstation has not seen.
func (b bench) held() (*rig.Pending, string) {
	b.t.Helper()
	pending := b.pay("1")
	b.ok(b.Approve())
	return pending, b.Phone.Views.Get().Frame.Text
}

func (b bench) verdict(text string, want pulse.State) workstation.Verdict {
	b.t.Helper()
	verdict := b.Workstation.Receive(text)
	b.Settle()
	if verdict.State != want {
		b.t.Fatalf("got %+v, want %s", verdict, want)
	}
	return verdict
}

func (b bench) phoneUntil(what string, done func(phone.View) bool) {
	b.t.Helper()
	b.ok(b.Until(what, func(_ workstation.View, p phone.View) bool { return done(p) }))
}

func (b bench) ticket() phone.TicketView {
	tickets := b.Phone.Views.Get().Workstations[0].Tickets
	return tickets[len(tickets)-1]
}

func (b bench) uses() int64 { return b.Workstation.Views.Get().Delegates[0].Lease.Spent.Uses }

func (b bench) bytesOf(text string) []byte {
	b.t.Helper()
	data, err := new(qrwire.Receiver).Add(text)
	if data == nil {
		b.t.Fatalf("not a whole message in one frame: %v", err)
	}
	return data
}

func (b bench) textOf(data []byte) string {
	frame, err := qrwire.Single(qrwire.ToWebcam, data)
	b.ok(err)
	return frame.Text
}

func (b bench) writeRoute(name, text string) {
	b.ok(os.WriteFile(filepath.Join(b.Workstation.Dir(), workstation.RoutesFolder, name+".toml"), []byte(text), 0o600))
}
