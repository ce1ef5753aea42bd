package workstation_test

import (
	"bytes"
	"crypto/rand"
	"fmt"
	"testing"
	"time"

	"github.com/pulse-qr/pulse-qr/internal/act/outcome"
	"github.com/pulse-qr/pulse-qr/internal/phone"
	"github.com/pulse-qr/pulse-qr/internal/sim/rig"
	"github.com/pulse-qr/pulse-qr/internal/sim/rig/rigtest"
	"github.com/pulse-qr/pulse-qr/internal/workstation"
	"github.com/pulse-qr/pulse-qr/pulse"
)

func TestARetryReturnsTheFirstOutcomeAcrossARestart(t *testing.T) {
	b := rigtest.Plain(t)
	ask := rig.NewAsk(b.Delegate, "pay", "to=x", "amount=1")
	ask.ID = "invoice-7"
	pending := b.Submit(ask)
	b.OK(b.Approve())
	first := b.Ends(pending, outcome.Allow)
	b.OK(b.Restart(nil))
	if again := b.Submit(ask).Wait(); again.Outcome != outcome.Allow || !bytes.Equal(again.Output, first.Output) ||
		again.Receipt != first.Receipt || b.Uses() != 1 {
		t.Errorf("%+v after %+v", again, first)
	}
	ask.Values = rig.NewAsk(b.Delegate, "pay", "to=x", "amount=2").Values
	b.Refused(b.Submit(ask), outcome.Refused, "another act")
	if _, err := b.Workstation.Result(pulse.PublicKey{1}, "invoice-7"); err == nil {
		t.Error("another delegate read the outcome")
	}
}

func TestRefusalsAtTheDoor(t *testing.T) {
	b := rigtest.Plain(t)
	stranger, _ := pulse.NewKey(rand.Reader)
	sharing := rig.NewAsk(b.Delegate, "hello")
	sharing.SharesUser = true
	b.WriteRoute("hello", "title = \"Hello\"\nprogram = \"/bin/true\"\n")

	b.Refused(b.Submit(rig.NewAsk(stranger, "pay")), outcome.Refused, "delegate add")
	b.Refused(b.Ask("pey"), outcome.Refused, "the routes are")
	b.Refused(b.Ask("pay", "to=x"), outcome.Refused, "amount")
	b.Refused(b.Submit(sharing), outcome.Refused, "OS user")
	b.Refused(b.Ask("hello"), outcome.Refused, "ticket --amend local hello")
	b.OK(b.Workstation.Stop())
	b.Refused(b.Pay("1"), outcome.Stopped, "resume")
	b.OK(b.Workstation.Lock())
	b.Refused(b.Pay("1"), outcome.Locked, "unlock")
	b.OK(b.Workstation.Unlock(b.RecoveryKey))
	b.Refused(b.Pay("1"), outcome.Stopped, "resume")
	b.OK(b.Restart(nil))
	b.Refused(b.Pay("1"), outcome.Stopped, "resume")
	b.OK(b.Workstation.Resume())
	b.OK(b.Restart(nil))
	b.Allowed("1")
}

func TestAFloodDoesNotStarveAnotherDelegate(t *testing.T) {
	b := rigtest.Plain(t)
	other, _ := pulse.NewKey(rand.Reader)
	b.OK(b.Workstation.AddDelegate(" Other ", other.Public()))
	b.OK(b.Workstation.Propose("other", "pay"))
	b.OK(b.Grant(nil))

	for i := range workstation.MaxQueued {
		b.Pay(fmt.Sprint(1 + i))
	}
	logged := b.Workstation.Views.Get().Last.Receipt.Sequence
	for range 300 {
		b.Refused(b.Pay("0.03"), outcome.Busy, "waiting")
	}
	if grown := b.Workstation.Views.Get().Last.Receipt.Sequence - logged; grown > 101 {
		t.Errorf("the flood wrote %d entries", grown)
	}
	patient := b.Submit(rig.NewAsk(other, "pay", "to=y", "amount=2"))
	list, err := b.ReviewList()
	b.OK(err)
	first := list.Rows[0]
	if len(list.Rows) != workstation.MaxGroup+1 || first.Delegate != "other" || first.Left < 10*time.Minute {
		t.Fatalf("%d acts, the first from %s with %v left", len(list.Rows), first.Delegate, first.Left)
	}
	b.Phone.MarkRead(first.ID)
	b.OK(b.Phone.Choose(first.ID, phone.ToApprove))
	b.OK(b.Phone.Approve(list.ID))
	b.PhoneUntil("its outcome", func(p phone.View) bool { return p.List.Rows[0].Stage == phone.Ended })
	if reply := patient.Wait(); reply.Outcome != outcome.Allow || b.Uses() != 0 {
		t.Errorf("got %s, and the flood ran %d acts", reply.Outcome, b.Uses())
	}
}
