package rig_test

import (
	"slices"
	"sync/atomic"
	"testing"
	"time"

	"github.com/pulse-qr/pulse-qr/internal/act/outcome"
	"github.com/pulse-qr/pulse-qr/internal/phone"
	"github.com/pulse-qr/pulse-qr/internal/sim/rig"
	"github.com/pulse-qr/pulse-qr/internal/workstation"
	"github.com/pulse-qr/pulse-qr/owner"
	"github.com/pulse-qr/pulse-qr/pulse"
	"github.com/pulse-qr/pulse-qr/qrwire"
)

func TestARevokeBeatsAnApprovalAndIsAcknowledgedOnlyOnTheExecutorsWord(t *testing.T) {
	b := plain(t)
	pending, approval := b.held()
	b.ok(b.Phone.Revoke(b.ticket().Hash))
	if view := b.Phone.Views.Get(); view.Act != nil || view.Revoke.Acknowledged {
		t.Fatalf("%+v", view)
	}
	b.ends(pending, outcome.Revoked)
	b.verdict(approval, pulse.Revoked)
	b.phoneUntil("the acknowledgement", func(p phone.View) bool { return p.Revoke.Acknowledged })
	b.ok(b.Restart(nil))
	b.refused(b.pay("1"), outcome.Revoked, "pulse-qr-agent ticket local")
}

func TestRenewalRevokesTheOldTicketAndKeepsTheOwnersCaps(t *testing.T) {
	b := ready(t, rig.Options{}, func(terms *phone.Terms) { terms.Budgets["pay"] = 10_00 })
	b.allowed("9")
	if b.ticket().Warning == "" || b.Workstation.Views.Get().Delegates[0].Warning == "" {
		t.Error("no warning with a tenth of the budget left")
	}
	b.refused(b.pay("1.01"), outcome.Used, "budget")
	b.Phone.Dismiss()
	b.ok(b.Workstation.Propose("local", "pay"))
	b.ok(b.Grant(nil))
	b.phoneUntil("the acknowledgement", func(p phone.View) bool { return p.Workstations[0].Tickets[0].Acknowledged })
	b.refused(b.pay("10.01"), outcome.Used, "budget")
	b.allowed("10")
}

func TestMoreRevokesThanAHearHoldsAreAllAcknowledged(t *testing.T) {
	b := plain(t)
	for i := range byte(6) {
		name := string('a' + rune(i))
		b.ok(b.Workstation.AddDelegate(name, pulse.PublicKey{1, i}))
		b.ok(b.Workstation.Propose(name, "pay"))
		b.ok(b.Grant(nil))
	}
	for _, ticket := range b.Phone.Views.Get().Workstations[0].Tickets {
		b.ok(b.Phone.Revoke(ticket.Hash))
	}
	b.ok(b.Until("the revokes", func(w workstation.View, _ phone.View) bool { return w.Delegates[6].Lease.Revoked }))
	b.ToWorkstation = func(qrwire.Frame) {}
	b.phoneUntil("the acknowledgement", func(p phone.View) bool { return p.Revoke.Acknowledged })
}

func TestATicketExpires(t *testing.T) {
	b := ready(t, rig.Options{}, func(terms *phone.Terms) { terms.Lifetime = time.Minute })
	pending := b.pay("1")
	b.Advance(time.Minute)
	b.refused(pending, outcome.Expired, "deadline")
}

func TestAnOldEnrolmentCannotAnswerANewProposal(t *testing.T) {
	b := plain(t)
	b.ok(b.Workstation.Propose("local", "pay"))
	b.phoneUntil("the proposal", func(p phone.View) bool { return p.Proposal != nil })
	proposal := b.Phone.Views.Get().Proposal
	if changes := proposal.Changes(phone.Terms{MaxUses: 3}); !slices.Contains(changes, "Drops route pay.") {
		t.Errorf("changes: %q", changes)
	}
	b.ok(b.Phone.Grant(proposal.ID, proposal.Suggested))
	b.ok(b.Workstation.Propose("local", "pay"))
	b.ok(b.Until("the refusal", func(w workstation.View, _ phone.View) bool { return w.Notice != "" }))
	if b.Workstation.Views.Get().Proposal == nil {
		t.Error("enrolled")
	}
}

type fixture struct{ bpm atomic.Int64 }

func (*fixture) Source() pulse.Source { return pulse.SourceFixture }

func (f *fixture) Latest() (owner.Sample, bool) {
	return owner.Sample{BPM: int(f.bpm.Load()), Contact: true, Age: 700 * time.Millisecond}, f.bpm.Load() > 0
}

func TestALostHeartbeatCancelsThePulseBeforeIt(t *testing.T) {
	sensor := new(fixture)
	sensor.bpm.Store(70)
	options := rig.Options{Phone: phone.Config{Fixture: sensor}, Workstation: workstation.Config{AcceptTestSensors: true}}
	b := ready(t, options, func(terms *phone.Terms) { terms.Band = &pulse.Band{Min: 60, Max: 80} })
	pending, passing := b.held()
	if b.bytesOf(passing); frameBytes(passing) > 210 {
		t.Errorf("%d bytes", frameBytes(passing))
	}
	sensor.bpm.Store(0)
	b.Phone.Tick()
	b.verdict(b.Phone.Views.Get().Frame.Text, pulse.Silent)
	b.verdict(passing, pulse.Silent)
	sensor.bpm.Store(80)
	b.ends(pending, outcome.Allow)

	sensor.bpm.Store(81)
	b.pay("2")
	if b.Approve() == nil {
		t.Error("approved out of band")
	}
}
