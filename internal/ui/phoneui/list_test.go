package phoneui

import (
	"testing"
	"time"

	"github.com/pulse-qr/pulse-qr/internal/act/outcome"
	"github.com/pulse-qr/pulse-qr/internal/phone"
	"github.com/pulse-qr/pulse-qr/internal/sim/rig"
)

func TestAListIsReadActByActAndSignedWithOneSlide(t *testing.T) {
	h := ready(t)
	var pending []*rig.Pending
	for _, payee := range []string{"Ana", "Bo", "Cy", "Di"} {
		pending = append(pending, h.Ask("pay", "to="+payee, "amount=2"))
	}
	h.sees("4 requests")
	if h.ui.shown.slider != nil {
		t.Fatal("there is a slider before any act was read")
	}
	h.tap("Read the first")
	for i, answer := range []string{"Approve", "Deny", "Approve", "Approve"} {
		h.sees("Request " + h.Phone.Views.Get().List.Rows[i].Place)
		time.Sleep(strayTap)
		h.tap(answer)
	}
	h.sees("In all 6.00 USD")
	if h.Phone.Views.Get().Frame.Text != "" {
		t.Fatal("a code is shown before the slide")
	}
	h.slide()
	h.tap("Take back")
	h.sees("Take back which?")
	h.ok(h.Phone.Deny(h.Phone.Views.Get().List.Rows[3].ID))
	h.ui.goBack()
	h.sees("paused")
	h.until("every act's end", func() bool { return h.Phone.Views.Get().List.Stage == phone.Ended })
	for i, want := range []outcome.Outcome{outcome.Allow, outcome.Denied, outcome.Allow, outcome.Denied} {
		if got := pending[i].Wait().Outcome; got != want {
			t.Errorf("act %d ended %s", i+1, got)
		}
	}
	h.sees("Carried out: 2")
}
