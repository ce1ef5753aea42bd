package rig_test

import (
	"bytes"
	"crypto/rand"
	"testing"

	"github.com/pulse-qr/pulse-qr/internal/act/outcome"
	"github.com/pulse-qr/pulse-qr/internal/phone"
	"github.com/pulse-qr/pulse-qr/internal/sim/rig"
	"github.com/pulse-qr/pulse-qr/internal/workstation"
	"github.com/pulse-qr/pulse-qr/pulse"
)

func TestARetryReturnsTheFirstOutcomeAcrossARestart(t *testing.T) {
	b := plain(t)
	ask := rig.NewAsk(b.Delegate, "pay", "to=x", "amount=1")
	ask.ID = "invoice-7"
	pending := b.Submit(ask)
	b.ok(b.Approve())
	first := b.ends(pending, outcome.Allow)
	b.ok(b.Restart(nil))
	if again := b.Submit(ask).Wait(); again.Outcome != outcome.Allow || !bytes.Equal(again.Output, first.Output) || again.Receipt != first.Receipt || b.uses() != 1 {
		t.Errorf("%+v after %+v", again, first)
	}
	ask.Args[1].Value = "2"
	b.refused(b.Submit(ask), outcome.Refused, "another act")
	if _, err := b.Workstation.Result(pulse.PublicKey{1}, "invoice-7"); err == nil {
		t.Error("another delegate read the outcome")
	}
}

func TestRefusalsAtTheDoor(t *testing.T) {
	b := plain(t)
	stranger, _ := pulse.NewKey(rand.Reader)
	sharing := rig.NewAsk(b.Delegate, "sign-git", "object=x")
	sharing.SharesUser = true
	b.writeRoute("hello", "title = \"Hello\"\nprogram = \"/bin/true\"\n")
	sharing.Route, sharing.Args = "hello", nil

	b.refused(b.Submit(rig.NewAsk(stranger, "pay")), outcome.Refused, "delegate add")
	b.refused(b.Ask("pey"), outcome.Refused, "the routes are")
	b.refused(b.Ask("pay", "to=x"), outcome.Refused, "amount")
	b.refused(b.Submit(sharing), outcome.Refused, "OS user")
	b.refused(b.Ask("hello"), outcome.Refused, "new ticket")
	b.ok(b.Workstation.Stop())
	b.refused(b.pay("1"), outcome.Stopped, "resume")
	b.ok(b.Workstation.Lock())
	b.refused(b.pay("1"), outcome.Locked, "unlock")
	b.ok(b.Workstation.Unlock(b.RecoveryKey))
	b.allowed("1")
}

func TestAFloodDoesNotStarveAnotherDelegate(t *testing.T) {
	b := plain(t)
	other, _ := pulse.NewKey(rand.Reader)
	b.ok(b.Workstation.AddDelegate(" Other ", other.Public()))
	b.ok(b.Workstation.Propose("other", "pay"))
	b.ok(b.Grant(nil))

	first := b.pay("1")
	for range workstation.MaxQueued {
		b.pay("1")
	}
	logged := b.Workstation.Views.Get().Last.Receipt.Sequence
	for range 300 {
		b.refused(b.pay("1"), outcome.Busy, "waiting")
	}
	if grown := b.Workstation.Views.Get().Last.Receipt.Sequence - logged; grown > 101 {
		t.Errorf("the flood wrote %d entries", grown)
	}
	patient := b.Submit(rig.NewAsk(other, "pay", "to=y", "amount=2"))
	b.ok(b.Approve())
	b.ends(first, outcome.Allow)
	b.phoneUntil("the next act", func(p phone.View) bool { return p.Next })
	b.ok(b.Approve())
	b.ends(patient, outcome.Allow)
}
