package phoneui

import (
	"testing"

	"github.com/pulse-qr/pulse-qr/internal/act/outcome"
	"github.com/pulse-qr/pulse-qr/internal/act/overview"
	"github.com/pulse-qr/pulse-qr/internal/sim/rig"
)

func TestTheOwnerReadsWhyAndSaysWhyNot(t *testing.T) {
	h := ready(t)
	for _, c := range []struct{ typed, button, want string }{
		{"", "Wrong amount", "wrong amount"}, {"ask me on Monday", "Deny with these", "ask me on Monday"},
	} {
		ask := rig.NewAsk(h.Delegate, "pay", "to=Ana", "amount=950")
		ask.Why = "The rent for May is due tomorrow, as the landlord's mail of Friday says."
		pending := h.Submit(ask)
		h.sees(overview.WhyTitle)
		h.sees("The rent for May")
		h.tap("Say why not")
		h.undecided("opening the reasons")
		h.fill(c.typed)
		h.tap(c.button)
		reply, err := h.Finish(pending)
		if err != nil || reply.Outcome != outcome.Denied || reply.OwnerSaid != c.want {
			t.Fatalf("got %+v, %v", reply, err)
		}
		h.Phone.Dismiss()
		h.drain()
	}
}
