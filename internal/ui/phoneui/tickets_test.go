package phoneui

import (
	"context"
	"crypto/rand"
	"encoding/hex"
	"errors"
	"os"
	"sync/atomic"
	"testing"
	"time"

	"fyne.io/fyne/v2"

	"github.com/pulse-qr/pulse-qr/internal/act/outcome"
	"github.com/pulse-qr/pulse-qr/internal/phone"
	"github.com/pulse-qr/pulse-qr/internal/phone/heartrate"
	"github.com/pulse-qr/pulse-qr/internal/sim/rig"
	"github.com/pulse-qr/pulse-qr/internal/ui/widgets/widgetstest"
	"github.com/pulse-qr/pulse-qr/internal/workstation"
	"github.com/pulse-qr/pulse-qr/qrwire"
)

func (h *hand) grant() {
	h.t.Helper()
	h.press(fyne.KeyEnd)
	h.slide()
	h.sees("Hand over the ticket")
	h.sees("The ticket is active")
	h.tap("Done")
}

func TestFromPairingToRenewalAndRevoke(t *testing.T) {
	h := unpaired(t, rig.Options{})
	h.sees("Pair with a workstation")
	h.tap("Tickets")
	h.sees("No tickets yet")
	h.tap("History")
	h.sees("No decisions yet")
	h.press(fyne.KeyEscape)

	h.ok(h.Workstation.StartPairing())
	h.ok(h.Until("the code", func(w workstation.View, _ phone.View) bool { return w.PairingCode != "" }))
	code := h.Workstation.Views.Get().PairingCode
	h.sees(code)
	h.press(fyne.KeyReturn)
	h.tap("The codes match")
	h.sees("Not paired yet")
	h.lacks("Paired.")
	h.ok(h.Workstation.ConfirmPairing(code))
	h.sees("Grant this ticket?")

	h.tap("Change the terms")
	h.sees("A borrowed watch can pass.")
	h.fill("20,50", "many", "2")
	for range 5 {
		h.Step()
		h.drain()
	}
	h.tap("Use these terms")
	h.sees("The number of uses must be a whole number")
	h.fill("", " 7 ")
	h.tap("Use these terms")
	h.sees("20.50 USD")
	h.grant()
	got := h.ui.view.Workstations[0].Tickets[0]
	if got.MaxUses != 7 || got.Routes[0].Budget != 20_50 || got.Lifetime != 48*time.Hour {
		t.Fatalf("%+v", got)
	}

	pending := h.pay("20")
	h.slide()
	h.ends(pending, outcome.Allow)
	h.ui.dismiss()
	h.sees("The budget of pay is nearly spent")
	h.ok(h.Workstation.Propose("local", "pay"))
	h.sees("Renew this ticket?")
	h.tap("Change the terms")
	h.fill("50")
	h.press(fyne.KeyReturn)
	h.sees("goes from 20.50 USD to 50.00 USD")
	h.grant()

	h.tap("Tickets")
	h.sees("The workstation has acknowledged it")
	h.ui.open(h.ui.ticket("Demo workstation", h.ui.view.Workstations[0].Tickets[1]))
	h.sees("50.00 USD left of 50.00 USD")
	h.tap("Revoke…")
	h.sees("cannot be undone")
	h.tap("Cancel")
	h.sees("Active")
	h.tap("Revoke…")
	h.tap("Revoke for good")
	h.sees("Revoked on this phone")
	h.sees("Turn the webcam on")
	h.tap("Later")
	h.sees("Show the revoke again")
	h.lacks("has acknowledged")
	h.tap("Show the revoke again")
	h.sees("Revoke acknowledged")
	h.tap("Done")
	h.press(fyne.KeyEscape)

	h.tap("Details")
	h.sees("Key id")
	h.tap("Unpair")
	h.sees("approve nothing more")
	h.tap("Unpair this workstation")
	h.sees("No tickets yet")
}

// radio has two straps, and only the second reports contact.
type radio struct{ rate atomic.Int32 }

func (*radio) Scan(ctx context.Context, found func(heartrate.Strap)) error {
	found(heartrate.Strap{Label: "Plain strap", ID: "plain"})
	found(heartrate.Strap{Label: "Contact strap", ID: "contact"})
	<-ctx.Done()
	return ctx.Err()
}

func (r *radio) Listen(ctx context.Context, strap heartrate.Strap, notified func([]byte)) error {
	for ; ctx.Err() == nil; time.Sleep(5 * time.Millisecond) {
		notified([]byte{either[byte](strap.ID == "contact", 0x06, 0), byte(r.rate.Load())})
	}
	return ctx.Err()
}

func TestAHeartbeatIsTriedBeforeItIsRequired(t *testing.T) {
	straps := new(radio)
	straps.rate.Store(71)
	h := unpaired(t, rig.Options{Phone: phone.Config{Radio: straps}})
	h.ok(h.Pair())
	h.sees("PULSE ONLY")
	h.tap("Change the terms")
	h.tap("Also require my heartbeat")
	h.press(fyne.KeyEnd)
	h.sees("Find a strap")
	fields := widgetstest.All[*entry](h.ui)
	if fields[3].Text+fields[3].PlaceHolder+fields[4].Text+fields[4].PlaceHolder != "" {
		t.Error("a band is suggested")
	}
	h.fill("", "", "", "60", "80")
	h.tap("Use these terms")
	h.sees("Connect your strap first")
	h.press(fyne.KeyEnd)
	h.slide()
	h.lacks("Hand over")

	h.tap("Connect your strap")
	h.tap("Find a strap")
	h.sees("Contact strap")
	h.tap("Plain strap")
	h.sees("does not report skin contact")
	h.tap("Pick another strap")
	h.sees("Contact strap")
	h.tap("Contact strap")
	h.sees("reports a heartbeat and skin contact")
	h.tap("Done")
	h.grant()

	straps.rate.Store(95)
	pending := h.pay("1")
	h.sees("NO HEARTBEAT")
	h.slide()
	h.undecided("a rate outside the band")
	h.tap("Check your strap")
	h.sees("outside the band")
	straps.rate.Store(80)
	h.sees("80 beats a minute")
	h.tap("Done")
	h.press(fyne.KeyEnd)
	h.slide()
	h.ends(pending, outcome.Allow)
}

func TestAHistoryThatWentBackwardsIsHardToMiss(t *testing.T) {
	h := ready(t)
	dir, old := h.Workstation.Dir(), h.t.TempDir()
	h.ok(h.Restart(func() error { return os.CopyFS(old, os.DirFS(dir)) }))
	pending := h.pay("1")
	h.slide()
	h.ends(pending, outcome.Allow)
	h.sees("Carried out")
	h.tap("Done")

	h.ok(h.Restart(func() error { return errors.Join(os.RemoveAll(dir), os.CopyFS(dir, os.DirFS(old))) }))
	h.Ask("pay", "to=Ana", "amount=1")
	h.sees("The history of Demo workstation has gone backwards")
	h.lacks("Approve this?")
	h.tap("View")
	h.sees("treat it as tampered with")
}

func TestALongMessageShowsItsProgressAndAClosedOneCanBeReopened(t *testing.T) {
	h := withRoute(t, longText)
	noise := make([]byte, 1500)
	rand.Read(noise)
	h.Ask("big", "body="+hex.EncodeToString(noise))
	h.sees("Reading 2 of")
	h.sees("Approve this?")
	h.press(fyne.KeyEscape)
	h.sees("You closed this one")
	h.tap("Open it again")
	h.sees("Approve this?")
}

func TestAStrangerIsNamedAndPairingAgainWarns(t *testing.T) {
	stranger, h := ready(t), ready(t)
	stranger.Ask("pay", "to=Ana", "amount=1")
	toPhone := h.ToPhone
	h.ToPhone = func(qrwire.Frame) {
		stranger.Step()
		toPhone(stranger.Workstation.Views.Get().Frame)
	}
	h.sees("not paired with this phone")
	h.lacks("Approve this?")

	h.ToPhone = toPhone
	h.ok(h.Workstation.Unpair(h.RecoveryKey))
	h.ok(h.Workstation.StartPairing())
	h.sees("pairing again revokes its tickets")
}

func TestTabBringsEachControlIntoView(t *testing.T) {
	h := unpaired(t, rig.Options{})
	h.window.Resize(h.ui.MinSize())
	h.ok(h.Pair())
	h.sees("Change the terms")
	h.tap("Change the terms")
	h.tap("Also require my heartbeat")
	h.press(fyne.KeyHome)
	fields, canvas := 0, h.window.Canvas()
	canvas.Focus(h.ui)
	for canvas.FocusNext(); canvas.Focused() != h.ui; canvas.FocusNext() {
		if field, ok := canvas.Focused().(*entry); ok {
			fields++
			place, reader := fyne.CurrentApp().Driver().AbsolutePositionForObject, h.ui.shown.reader
			if top := place(field).Y - place(reader).Y; top < 0 || top+field.Size().Height > reader.Size().Height {
				t.Errorf("field %d is at %v", fields, top)
			}
		}
	}
	if fields != 5 {
		t.Errorf("reached %d fields", fields)
	}
}
