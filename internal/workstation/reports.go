package workstation

import (
	"slices"

	"github.com/pulse-qr/pulse-qr/internal/act/outcome"
	"github.com/pulse-qr/pulse-qr/pulse"
)

// reports are what came of the latest challenges. Hears carry them, so the
// phone learns an outcome whatever else has taken the monitor since.
type reports struct {
	list []pulse.Report // in the order in which they left the monitor
	turn int
}

func isRunning(report pulse.Report) bool { return report.Outcome == string(outcome.Pending) }

// note takes a challenge's outcome, or outcome.Pending once its act runs.
func (r *reports) note(challenge pulse.Challenge, ending outcome.Outcome) {
	const remembered = 8
	report := pulse.Report{Challenge: pulse.HashOf(challenge).Tag(), Outcome: string(ending)}
	if i := slices.IndexFunc(r.list, func(old pulse.Report) bool { return old.Challenge == report.Challenge }); i >= 0 {
		r.list[i] = report
		return
	}
	oldestEnded := slices.IndexFunc(r.list, func(old pulse.Report) bool { return !isRunning(old) })
	if len(r.list) >= remembered && oldestEnded >= 0 {
		r.list = slices.Delete(r.list, oldestEnded, oldestEnded+1)
	}
	r.list = append(r.list, report)
}

func (r *reports) anyRunning() bool { return slices.ContainsFunc(r.list, isRunning) }

// next returns the latest, which the phone most likely has on its screen, and each of the others in turn.
func (r *reports) next() []pulse.Report {
	others := len(r.list) - 1
	if others < 1 {
		return slices.Clone(r.list)
	}
	r.turn = (r.turn + 1) % others
	return []pulse.Report{r.list[others], r.list[r.turn]}
}
