package phone

import (
	"github.com/go-json-experiment/json"

	"github.com/pulse-qr/pulse-qr/internal/act/payload"
	"github.com/pulse-qr/pulse-qr/pulse"
)

// Decision is one entry of the owner's history. Its texts are safe to show.
type Decision struct {
	// At is by the phone's clock.
	At             pulse.Millis     `json:"at"`
	WorkstationKey pulse.PublicKey  `json:"workstationKey"`
	Workstation    string           `json:"workstation"`
	Delegate       string           `json:"delegate"`
	Route          string           `json:"route"`
	Practice       bool             `json:"practice"`
	Amount         string           `json:"amount"`
	Lines          []payload.Line   `json:"lines"`
	Batch          [][]payload.Line `json:"batch"`
	// Approved stays true after a later denial, since the approval may have been scanned first.
	Approved bool `json:"approved"`
	// Outcome is empty unless the receipt was scanned.
	Outcome string `json:"outcome"`
}

func (p *Phone) decide(a *act, approved bool) (err error) {
	a.decision.At, a.decision.Approved = pulse.MillisOf(p.config.Clock()), approved || a.reserved
	if err := p.saveDecision(a.hash, a.challenge.PayloadHash, a.decision); err != nil {
		return err
	}
	p.decisions, err = p.folder.DB.DecisionCount()
	return err
}

func (p *Phone) noteOutcome(s *station, receipt pulse.Receipt) error {
	decision, err := decode(p.folder.DB.Decision(receipt.Subject))
	if decision == nil || decision.WorkstationKey != s.Key || decision.Outcome != "" {
		return err
	}
	decision.Outcome = receipt.Outcome
	return p.saveDecision(receipt.Subject, pulse.Hash{}, *decision)
}

// saveDecision needs payloadHash only for a challenge's first decision.
func (p *Phone) saveDecision(challenge, payloadHash pulse.Hash, decision Decision) error {
	detail, err := json.Marshal(decision)
	if err != nil {
		return err
	}
	return p.folder.DB.SaveDecision(challenge, payloadHash, detail)
}

func decode(detail []byte, err error) (*Decision, error) {
	if detail == nil {
		return nil, err
	}
	var decision Decision
	if err := json.Unmarshal(detail, &decision); err != nil {
		return nil, err
	}
	return &decision, nil
}

// History returns the decisions numbered first to last, oldest first. View.Decisions is the latest number.
func (p *Phone) History(first, last int64) (decisions []Decision, err error) {
	err = p.loop.Read(func() error {
		if p.owner == nil {
			return ErrLocked
		}
		details, err := p.folder.DB.Decisions(first, last)
		for _, detail := range details {
			decision, err := decode(detail, nil)
			if err != nil {
				return err
			}
			decisions = append(decisions, *decision)
		}
		return err
	})
	return decisions, err
}
