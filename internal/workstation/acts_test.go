package workstation_test

import (
	"bytes"
	"math/rand/v2"
	"strings"
	"testing"
	"time"

	"github.com/pulse-qr/pulse-qr/internal/act/outcome"
	"github.com/pulse-qr/pulse-qr/internal/phone"
	"github.com/pulse-qr/pulse-qr/internal/sim/rig"
	"github.com/pulse-qr/pulse-qr/internal/sim/rig/rigtest"
	"github.com/pulse-qr/pulse-qr/pulse"
)

func TestAnApprovalIsOneSmallFrameAndWorksOnce(t *testing.T) {
	b := rigtest.Plain(t)
	pending, approval := b.Held()
	b.BytesOf(approval)
	if rigtest.FrameBytes(approval) > 170 {
		t.Errorf("%d bytes", rigtest.FrameBytes(approval))
	}
	b.Verdict(approval, pulse.Live)
	b.Ends(pending, outcome.Allow)
	next := b.Pay("1")
	if !b.Verdict(approval, pulse.Used).Quiet || b.Uses() != 1 {
		t.Errorf("the replay was shown as a fault, or counted: %d uses", b.Uses())
	}
	next.Withdraw()
	b.Refused(next, outcome.Withdrawn, "withdrew")
}

func TestAStalePulseIsSilentAndTheNextOneWorks(t *testing.T) {
	b := rigtest.Plain(t)
	pending, approval := b.Held()
	b.Advance(5000 * time.Millisecond)
	b.Verdict(approval, pulse.Silent)
	b.Ends(pending, outcome.Allow)
}

func TestAnApprovalWithoutMarginIsNotConsumed(t *testing.T) {
	b := rigtest.Plain(t)
	pending, approval := b.Held()
	b.Advance(4600 * time.Millisecond)
	b.Verdict(approval, pulse.Silent)
	if b.Uses() != 0 {
		t.Error("consumed")
	}
	b.Ends(pending, outcome.Allow)
}

func TestARequestNobodyAnswersIsSilent(t *testing.T) {
	b := rigtest.Plain(t)
	pending := b.Pay("1")
	b.Advance(120 * time.Second)
	b.Refused(pending, outcome.Silent, "in time")
}

func TestARestartVoidsAnApproval(t *testing.T) {
	b := rigtest.Plain(t)
	pending, approval := b.Held()
	b.OK(b.Restart(nil))
	b.Refused(pending, outcome.Stopped, "closed")
	pending = b.Pay("1")
	b.Verdict(approval, pulse.Silent)
	b.PhoneUntil("the new session", func(p phone.View) bool {
		return p.Act.Stage == phone.Ended && p.Frame.Text == "" && p.Next
	})
	b.OK(b.Approve())
	b.Ends(pending, outcome.Allow)
}

func TestNoAlteredApprovalChangesStateOrBlocksTheTrueOne(t *testing.T) {
	b := rigtest.Plain(t)
	pending, approval := b.Held()
	whole, before := b.BytesOf(approval), b.Workstation.Views.Get()
	random := rand.New(rand.NewPCG(1, 2))
	for i := range whole {
		altered := bytes.Clone(whole)
		altered[i] ^= 1 << random.IntN(8)
		for _, data := range [][]byte{altered, whole[:i+1][:max(1, i)], append(bytes.Clone(whole), byte(i))} {
			if verdict := b.Workstation.Receive(b.TextOf(data)); verdict.State == pulse.Live {
				t.Fatalf("byte %d: %+v", i, verdict)
			}
		}
	}
	huge, cutShort := "PQ2:"+strings.Repeat("9", 1<<20), approval[:len(approval)-1]
	for _, text := range []string{"https://example.com", "PQ2:", "PQ2:12x", "PQ9:123", huge, cutShort} {
		b.Workstation.Receive(text)
		b.Phone.Receive(text)
	}
	if after := b.Workstation.Views.Get(); after.Last != before.Last || after.Delegates[0].Lease.Pulse != nil {
		t.Fatal("state changed")
	}
	b.Verdict(approval, pulse.Live)
	b.Ends(pending, outcome.Allow)
}

func TestAnotherPhonesApprovalIsRefused(t *testing.T) {
	ours, theirs := rigtest.Plain(t), rigtest.Plain(t)
	pending := ours.Pay("1")
	_, approval := theirs.Held()
	if verdict := ours.Workstation.Receive(approval); verdict.State == pulse.Live || verdict.Reason == "" {
		t.Errorf("%+v", verdict)
	}
	ours.OK(ours.Approve())
	ours.Ends(pending, outcome.Allow)
}

func TestThroughSimulatedLight(t *testing.T) {
	rigtest.Ready(t, rig.Options{Live: true}, nil).Allowed("1")
}
