package phone

import (
	"cmp"
	"slices"

	"github.com/pulse-qr/pulse-qr/internal/act/outcome"
	"github.com/pulse-qr/pulse-qr/pulse"
)

// takeReports takes what a hear says of the act on show, and of earlier decisions.
func (p *Phone) takeReports(s *station, hear pulse.Hear) (err error) {
	awaited := slices.Clone(p.unsettled)
	if a, ok := p.task.(*act); ok && a.station == s && a.outcome == "" {
		awaited = append(awaited, a.hash)
	}
	for _, report := range hear.Reports {
		if i := slices.IndexFunc(awaited, func(h pulse.Hash) bool { return h.Tag() == report.Challenge }); i >= 0 {
			err = cmp.Or(err, p.takeOutcome(s, awaited[i], outcome.Outcome(report.Outcome)))
		}
	}
	return err
}

// takeOutcome takes a workstation's signed word on a challenge. outcome.Pending says that its act runs.
func (p *Phone) takeOutcome(s *station, challenge pulse.Hash, ending outcome.Outcome) error {
	a, onShow := p.task.(*act)
	renewed := onShow && ending == outcome.Silent && a.renewable()
	if onShow && a.station == s && a.hash == challenge && a.outcome == "" && !renewed {
		a.stage, a.running, p.screen = Ended, ending == outcome.Pending, screen{}
		if !a.running {
			a.outcome = ending
		}
	}
	if ending == outcome.Pending {
		return nil
	}
	decision, err := decodeDecision(p.state.Decision(challenge))
	if decision == nil || decision.WorkstationKey != s.Key || decision.Outcome != "" {
		return err
	}
	decision.Outcome = ending
	if err := p.saveDecision(challenge, pulse.Hash{}, *decision); err != nil {
		return err
	}
	p.unsettled = slices.DeleteFunc(p.unsettled, func(h pulse.Hash) bool { return h == challenge })
	if onShow && a.earlier != nil && a.earlier.Challenge == challenge {
		a.earlier = decision
	}
	return p.noteIfUnused(s, *decision)
}
