package workstation

import (
	"slices"
	"testing"

	"github.com/pulse-qr/pulse-qr/internal/workstation/audit"
	"github.com/pulse-qr/pulse-qr/pulse"
)

func TestAPromptLeadsWithWhatMattersMost(t *testing.T) {
	act, proposal, result := &ActView{}, &pulse.Proposal{}, &audit.Record{}
	noTicket := []DelegateView{{Name: "bot"}}
	for name, c := range map[string]struct {
		view   View
		topic  Topic
		offers []Offer
	}{
		"locked":            {View{Phase: Locked, WrongClock: true}, TopicLocked, nil},
		"stop before clock": {View{Phase: Stopped, WrongClock: true}, TopicStopped, []Offer{OfferResume}},
		"clock before act": {
			View{Phase: Ready, WrongClock: true, Act: act}, TopicWrongClock, []Offer{OfferResetClock},
		},
		"act before proposal": {View{Phase: Ready, Act: act, Proposal: proposal}, TopicAct, nil},
		"proposal before result": {
			View{Phase: Ready, Proposal: proposal, Result: result}, TopicProposal, []Offer{OfferCancel},
		},
		"a result offers the next step": {
			View{Phase: Ready, Result: result, Running: 1, Delegates: noTicket}, TopicResult, []Offer{OfferTicket},
		},
		"codes to compare": {
			View{Phase: Pairing, PairingCode: "A"}, TopicCompareCodes, []Offer{OfferCodesMatch, OfferCodesDiffer},
		},
		"nobody can ask": {View{Phase: Ready}, TopicNoDelegate, []Offer{OfferAddDelegate}},
	} {
		if got := c.view.Prompt(); got.Topic != c.topic || !slices.Equal(got.Offers, c.offers) {
			t.Errorf("%s: got topic %d with the offers %v", name, got.Topic, got.Offers)
		}
	}
}
