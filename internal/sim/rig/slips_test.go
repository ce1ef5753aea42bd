package rig_test

import (
	"testing"
	"time"

	"github.com/pulse-qr/pulse-qr/internal/phone"
	"github.com/pulse-qr/pulse-qr/internal/sim/rig"
	"github.com/pulse-qr/pulse-qr/internal/workstation"
)

func TestConfirmingOnTheWorkstationFirstDoesNotAlarmThePhone(t *testing.T) {
	r, err := rig.New(t.TempDir(), rig.Options{})
	b := bench{r, t}
	b.ok(err)
	defer r.Close()
	b.ok(b.Workstation.StartPairing())
	b.ok(b.Until("the pairing code", func(w workstation.View, _ phone.View) bool { return w.PairingCode != "" }))
	code := b.Workstation.Views.Get().PairingCode
	b.ok(b.Workstation.ConfirmPairing(code))
	for range 60 {
		if b.Step(); b.Phone.Views.Get().Notice != "" {
			t.Fatal(b.Phone.Views.Get().Notice)
		}
	}
	b.ok(b.Phone.ConfirmPairing(code))
	b.ok(b.Grant(nil))
}

func TestAnEmptyNameRemovesNoDelegate(t *testing.T) {
	b := plain(t)
	if err := b.Workstation.RemoveDelegate(" "); err == nil || len(b.Workstation.Views.Get().Delegates) != 1 {
		t.Fatal("the only delegate was removed")
	}
}

func TestARenewalDoesNotCarryABudgetOverToOtherMinorUnits(t *testing.T) {
	b := plain(t)
	propose := func(decimals string) {
		b.writeRoute("wire", "title = \"Wire\"\nprogram = \"true\"\ncurrency = \"PTS\"\ndecimals = "+decimals+
			"\namount = \"sum\"\n[[field]]\nname = \"sum\"\ntype = \"money\"\n")
		b.ok(b.Workstation.Propose("", "wire"))
	}
	const chosen = 123456789
	propose("6")
	b.ok(b.Grant(func(terms *phone.Terms) { terms.Budgets["wire"] = chosen }))
	propose("0")
	b.phoneUntil("the proposal", func(p phone.View) bool { return p.Proposal != nil })
	if b.Phone.Views.Get().Proposal.Suggested.Budgets["wire"] == chosen {
		t.Fatal("a budget of 123.456789 became one of 123,456,789")
	}
}

func TestAStoppedGateStillAcknowledgesARevoke(t *testing.T) {
	b := plain(t)
	b.ok(b.Workstation.Stop())
	b.ok(b.Workstation.Look(true))
	b.ok(b.Phone.Revoke(b.ticket().Hash))
	b.phoneUntil("the acknowledgement", func(p phone.View) bool { return p.Revoke.Acknowledged })
}

func TestALifetimeInHoursIsNotRoundedToDays(t *testing.T) {
	b := ready(t, rig.Options{}, func(terms *phone.Terms) { terms.Lifetime = 48 * time.Hour })
	b.ok(b.Workstation.Propose("", "pay"))
	b.phoneUntil("the proposal", func(p phone.View) bool { return p.Proposal != nil })
	proposal := b.Phone.Views.Get().Proposal
	terms := proposal.Suggested.Clone()
	terms.Lifetime = 59 * time.Hour
	if change := proposal.Changes(terms)[0]; change != "The lifetime goes from 2 days to 59 hours." {
		t.Fatal(change)
	}
}
