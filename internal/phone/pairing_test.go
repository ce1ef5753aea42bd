package phone_test

import (
	"strings"
	"testing"

	"github.com/pulse-qr/pulse-qr/internal/link/message"
	"github.com/pulse-qr/pulse-qr/internal/phone"
	"github.com/pulse-qr/pulse-qr/internal/sim/rig"
	"github.com/pulse-qr/pulse-qr/internal/sim/rig/rigtest"
	"github.com/pulse-qr/pulse-qr/internal/workstation"
	"github.com/pulse-qr/pulse-qr/pulse"
	"github.com/pulse-qr/pulse-qr/qrwire"
)

// answering returns apps of which the phone has scanned the offer, and the workstation nothing.
func answering(t *testing.T) rigtest.Bench {
	r, err := rig.New(t.TempDir(), rig.Options{})
	b := rigtest.Bench{Rig: r, T: t}
	b.OK(err)
	t.Cleanup(func() { r.Close() })
	b.OK(b.Workstation.StartPairing())
	b.Phone.Receive(b.Workstation.Views.Get().Frame.Text)
	return b
}

func codeOnPhone(b rigtest.Bench) string {
	b.PhoneUntil("the code", func(p phone.View) bool {
		if p.Notice != "" {
			b.T.Fatal(p.Notice)
		}
		return p.Pairing.Code != ""
	})
	return b.Phone.Views.Get().Pairing.Code
}

func TestThePhoneIsPairedOnlyOnTheWorkstationsWord(t *testing.T) {
	b := answering(t)
	code := codeOnPhone(b)
	b.OK(b.Phone.ConfirmPairing(code))
	for range 30 {
		b.Step()
	}
	if view := b.Phone.Views.Get(); view.Workstations[0].Paired || view.Notice != "" {
		t.Fatalf("%+v", view)
	}
	b.OK(b.Workstation.ConfirmPairing(code))
	b.PhoneUntil("its word", func(p phone.View) bool { return p.Workstations[0].Paired })
}

func TestTheOperatorMayConfirmBeforeThePhoneHasItsCode(t *testing.T) {
	b := answering(t)
	b.Workstation.Receive(b.Phone.Views.Get().Frame.Text)
	code := b.Workstation.Views.Get().PairingCode
	b.OK(b.Workstation.ConfirmPairing(code))
	if b.Phone.ConfirmPairing("") == nil || codeOnPhone(b) != code {
		t.Fatal("the phone has another code")
	}
	b.OK(b.Phone.ConfirmPairing(code))
	b.OK(b.Grant(nil))
}

func TestTheCodeRestsOnTheCommittedNonceAndTheFirstAnswer(t *testing.T) {
	b := answering(t)
	b.Phone.Receive(b.TextOf(message.Pack(&message.Reveal{Nonce: pulse.Nonce{1}})))
	if code := b.Phone.Views.Get().Pairing.Code; code != "" {
		t.Fatalf("a nonce that was not committed to gave %q", code)
	}
	offer, err := message.Unpack(b.BytesOf(b.Workstation.Views.Get().Frame.Text))
	b.OK(err)
	other := &message.Answer{Offer: message.HintOf(offer.(*message.Offer).Commitment), Owner: b.Delegate.Public()}
	b.Workstation.Receive(b.TextOf(message.Pack(other)))
	first := b.Workstation.Views.Get().PairingCode
	code := codeOnPhone(b)
	if code == first || b.Workstation.Views.Get().PairingCode != first {
		t.Fatalf("the workstation had %q, and the phone has %q", first, code)
	}

	// Even if both confirm, the phone does not claim a pairing that the workstation made with another.
	b.OK(b.Phone.ConfirmPairing(code))
	b.OK(b.Workstation.ConfirmPairing(first))
	b.ToWorkstation = func(qrwire.Frame) {}
	b.OK(b.Until("the refusal", func(_ workstation.View, p phone.View) bool {
		return strings.Contains(p.Notice, "pair")
	}))
	if view := b.Phone.Views.Get(); view.Workstations[0].Paired || view.Proposal != nil {
		t.Fatalf("%+v", view)
	}
}

func TestAPictureFromAnEarlierPairingNeitherConfirmsNorSpoilsANewOne(t *testing.T) {
	const passphrase = "correct horse"
	b := rigtest.Ready(t, rig.Options{Passphrase: passphrase}, nil)
	var pictures []string
	for range 20 {
		b.Step()
		pictures = append(pictures, b.Workstation.Views.Get().Frame.Text)
	}
	b.OK(b.Workstation.Unpair(passphrase))
	b.OK(b.Pair())
	for _, picture := range pictures {
		b.Phone.Receive(picture)
	}
	if known := b.Phone.Views.Get().Workstations[0]; known.Paired || known.Receipts != 0 {
		t.Fatalf("%+v", known)
	}
	b.OK(b.Grant(nil))
	b.Allowed("1")
}
