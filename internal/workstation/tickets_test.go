package workstation_test

import (
	"slices"
	"testing"
	"time"

	"github.com/pulse-qr/pulse-qr/internal/act/outcome"
	"github.com/pulse-qr/pulse-qr/internal/phone"
	"github.com/pulse-qr/pulse-qr/internal/sim/rig"
	"github.com/pulse-qr/pulse-qr/internal/sim/rig/rigtest"
	"github.com/pulse-qr/pulse-qr/internal/workstation"
)

func TestATicketExpires(t *testing.T) {
	b := rigtest.Ready(t, rig.Options{}, func(terms *phone.Terms) { terms.Lifetime = time.Minute })
	pending := b.Pay("1")
	b.Advance(time.Minute)
	b.Refused(pending, outcome.Expired, "deadline")
}

func TestAnOldEnrolmentCannotAnswerANewProposal(t *testing.T) {
	b := rigtest.Plain(t)
	b.OK(b.Workstation.Propose("local", "pay"))
	b.PhoneUntil("the proposal", func(p phone.View) bool { return p.Proposal != nil })
	proposal := b.Phone.Views.Get().Proposal
	if changes := proposal.Changes(phone.Terms{MaxUses: 3}); !slices.Contains(changes, "Drops route pay.") {
		t.Errorf("changes: %q", changes)
	}
	b.Phone.MarkTermsRead(proposal.ID, proposal.Suggested)
	b.OK(b.Phone.Grant(proposal.ID, proposal.Suggested))
	b.OK(b.Workstation.Propose("local", "pay"))
	b.OK(b.Until("the refusal", func(w workstation.View, _ phone.View) bool { return w.Notice != "" }))
	if b.Workstation.Views.Get().Proposal == nil {
		t.Error("enrolled")
	}
}
