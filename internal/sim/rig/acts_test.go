package rig_test

import (
	"bytes"
	"math/rand/v2"
	"strings"
	"testing"
	"time"

	"github.com/pulse-qr/pulse-qr/internal/act/outcome"
	"github.com/pulse-qr/pulse-qr/internal/phone"
	"github.com/pulse-qr/pulse-qr/internal/sim/rig"
	"github.com/pulse-qr/pulse-qr/pulse"
	"github.com/pulse-qr/pulse-qr/qrwire"
)

func TestAnActIsAllowedWhateverThePhonesClockSays(t *testing.T) {
	for _, skew := range []time.Duration{0, 90 * time.Second, -3 * time.Hour, 24 * 365 * time.Hour} {
		b := ready(t, rig.Options{Skew: skew}, nil)
		if reply := b.allowed("12,50"); !strings.Contains(strings.ToLower(string(reply.Output)), "simulated") {
			t.Errorf("the practice route said %q", reply.Output)
		}
		b.phoneUntil("the receipt", func(p phone.View) bool { return p.Act.Outcome == "ALLOW" })
		history, err := b.Phone.History(1, b.Phone.Views.Get().Decisions)
		if route := b.ticket().Routes[0]; err != nil || len(history) != 1 || history[0].Outcome != "ALLOW" || route.Budget-route.Left != 1250 {
			t.Errorf("history %+v, %v; route %+v", history, err, route)
		}
	}
}

func frameBytes(text string) int { return len(strings.TrimPrefix(text, qrwire.Prefix)) * 7 / 17 }

func TestAnApprovalIsOneSmallFrameAndWorksOnce(t *testing.T) {
	b := plain(t)
	pending, approval := b.held()
	if b.bytesOf(approval); frameBytes(approval) > 170 {
		t.Errorf("%d bytes", frameBytes(approval))
	}
	b.verdict(approval, pulse.Live)
	b.ends(pending, outcome.Allow)
	next := b.pay("1")
	if !b.verdict(approval, pulse.Used).Quiet || b.uses() != 1 {
		t.Errorf("the replay was shown as a fault, or counted: %d uses", b.uses())
	}
	next.Withdraw()
	b.refused(next, outcome.Withdrawn, "withdrew")
}

func TestAStalePulseIsSilentAndTheNextOneWorks(t *testing.T) {
	b := plain(t)
	pending, approval := b.held()
	b.Advance(5000 * time.Millisecond)
	b.verdict(approval, pulse.Silent)
	b.ends(pending, outcome.Allow)
}

func TestAnApprovalWithoutMarginIsNotConsumed(t *testing.T) {
	b := plain(t)
	pending, approval := b.held()
	b.Advance(4600 * time.Millisecond)
	if b.verdict(approval, pulse.Silent); b.uses() != 0 {
		t.Error("consumed")
	}
	b.ends(pending, outcome.Allow)
}

func TestALapsedApprovalCanBeGivenAgainAtNoCost(t *testing.T) {
	b := plain(t)
	pending, _ := b.held()
	b.Advance(31 * time.Second)
	if view := b.Phone.Views.Get(); !view.Act.Lapsed || view.Frame.Text != "" {
		t.Fatalf("still on offer: %+v", view.Act)
	}
	b.ok(b.Approve())
	b.ends(pending, outcome.Allow)
	if ticket := b.ticket(); ticket.MaxUses-ticket.UsesLeft != 1 {
		t.Errorf("reserved twice: %+v", ticket)
	}
}

func TestARequestNobodyAnswersIsSilent(t *testing.T) {
	b := plain(t)
	pending := b.pay("1")
	b.Advance(120 * time.Second)
	b.refused(pending, outcome.Silent, "in time")
}

func TestADenialEndsTheActAndVoidsItsApproval(t *testing.T) {
	b := plain(t)
	pending, approval := b.held()
	b.ok(b.Phone.Deny(b.Phone.Views.Get().Act.ID))
	b.ends(pending, outcome.Denied)
	b.verdict(approval, pulse.Silent)
}

func TestARestartVoidsAnApproval(t *testing.T) {
	b := plain(t)
	pending, approval := b.held()
	b.ok(b.Restart(nil))
	b.refused(pending, outcome.Stopped, "closed")
	pending = b.pay("1")
	b.verdict(approval, pulse.Silent)
	b.phoneUntil("the new session", func(p phone.View) bool { return p.Act.Stage == phone.Ended && p.Frame.Text == "" && p.Next })
	b.ok(b.Approve())
	b.ends(pending, outcome.Allow)
}

func TestTheActOnThePhoneStaysUntilDismissed(t *testing.T) {
	b := plain(t)
	first := b.pay("1")
	shown, err := b.Review()
	b.ok(err)
	first.Withdraw()
	first.Wait()
	b.pay("900")
	b.phoneUntil("the next act in view", func(p phone.View) bool { return p.Next })
	if now := b.Phone.Views.Get().Act; now.ID != shown.ID || now.Act.Amount != 100 || b.Phone.Approve(shown.ID) == nil {
		t.Errorf("now showing %+v", now)
	}
}

func TestAPayloadSeenBeforeIsFlagged(t *testing.T) {
	b := plain(t)
	b.allowed("5")
	b.pay("5.00")
	if act, err := b.Review(); err != nil || act.Earlier == nil || !act.Earlier.Approved {
		t.Errorf("%+v, %v", act, err)
	}
}

func TestBackgroundingPausesPulsesUntilTheWorkstationIsSeenAgain(t *testing.T) {
	b := plain(t)
	pending, _ := b.held()
	b.Phone.Background()
	if view := b.Phone.Views.Get(); view.Frame.Text != "" || view.CameraOn {
		t.Fatal("still showing or watching")
	}
	b.Phone.Foreground()
	if view := b.Phone.Views.Get(); view.Frame.Text != "" || view.Act.Problem == "" {
		t.Fatal("pulsing without an anchor")
	}
	b.ends(pending, outcome.Allow)
	b.Phone.Background()
	b.Advance(time.Minute)
	if b.Phone.Foreground(); b.Phone.Views.Get().Phase != phone.Locked {
		t.Error("not locked after a long absence")
	}
}

func TestNoAlteredApprovalChangesStateOrBlocksTheTrueOne(t *testing.T) {
	b := plain(t)
	pending, approval := b.held()
	whole, before := b.bytesOf(approval), b.Workstation.Views.Get()
	random := rand.New(rand.NewPCG(1, 2))
	for i := range whole {
		altered := bytes.Clone(whole)
		altered[i] ^= 1 << random.IntN(8)
		for _, data := range [][]byte{altered, whole[:i+1][:max(1, i)], append(bytes.Clone(whole), byte(i))} {
			if verdict := b.Workstation.Receive(b.textOf(data)); verdict.State == pulse.Live {
				t.Fatalf("byte %d: %+v", i, verdict)
			}
		}
	}
	for _, text := range []string{"https://example.com", "PQ1:", "PQ1:12x", "PQ9:123", "PQ1:" + strings.Repeat("9", 1<<20), approval[:len(approval)-1]} {
		b.Workstation.Receive(text)
		b.Phone.Receive(text)
	}
	if after := b.Workstation.Views.Get(); after.Last != before.Last || after.Delegates[0].Lease.Pulse != nil {
		t.Fatal("state changed")
	}
	b.verdict(approval, pulse.Live)
	b.ends(pending, outcome.Allow)
}

func TestAnotherPhonesApprovalIsRefused(t *testing.T) {
	ours, theirs := plain(t), plain(t)
	pending := ours.pay("1")
	_, approval := theirs.held()
	if verdict := ours.Workstation.Receive(approval); verdict.State == pulse.Live || verdict.Reason == "" {
		t.Errorf("%+v", verdict)
	}
	ours.ok(ours.Approve())
	ours.ends(pending, outcome.Allow)
}

func TestThroughSimulatedLight(t *testing.T) {
	ready(t, rig.Options{Live: true}, nil).allowed("1")
}
