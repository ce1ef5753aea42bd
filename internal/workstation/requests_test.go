package workstation_test

import (
	"bytes"
	"crypto/rand"
	"fmt"
	"testing"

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
	b.Refused(b.Ask("hello"), outcome.Refused, "new ticket")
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

	first := b.Pay("1")
	for i := range workstation.MaxQueued {
		b.Pay(fmt.Sprint(10 + i))
	}
	logged := b.Workstation.Views.Get().Last.Receipt.Sequence
	for range 300 {
		b.Refused(b.Pay("3"), outcome.Busy, "waiting")
	}
	if grown := b.Workstation.Views.Get().Last.Receipt.Sequence - logged; grown > 101 {
		t.Errorf("the flood wrote %d entries", grown)
	}
	patient := b.Submit(rig.NewAsk(other, "pay", "to=y", "amount=2"))
	b.OK(b.Approve())
	b.Ends(first, outcome.Allow)
	b.PhoneUntil("the next act", func(p phone.View) bool { return p.Next })
	b.OK(b.Approve())
	b.Ends(patient, outcome.Allow)
}
