package phone_test

import (
	"errors"
	"testing"

	"github.com/pulse-qr/pulse-qr/internal/act/history"
	"github.com/pulse-qr/pulse-qr/internal/act/outcome"
	"github.com/pulse-qr/pulse-qr/internal/phone"
	"github.com/pulse-qr/pulse-qr/internal/sim/rig/rigtest"
)

func TestASearchFollowsADecisionToItsReceipt(t *testing.T) {
	b := rigtest.Plain(t)
	finds := func(result history.Result, want int) {
		t.Helper()
		found, err := b.Phone.SearchHistory(history.Query{Text: "jose 12,50", Result: result})
		if err != nil || found.Len() != want {
			t.Errorf("%v: %d found, not %d (%v)", result, found.Len(), want, err)
		}
	}
	pending := b.Pay("12.50")
	b.OK(b.Approve())
	finds(history.Unsure, 1)
	b.Ends(pending, outcome.Allow)
	b.PhoneUntil("the receipt", func(v phone.View) bool { return v.Act.Outcome == outcome.Allow })
	finds(history.Unsure, 0)
	finds(history.Done, 1)

	b.Phone.Lock()
	if _, err := b.Phone.SearchHistory(history.Query{Text: "jose"}); !errors.Is(err, phone.ErrLocked) {
		t.Errorf("a locked phone answers with %v", err)
	}
}
