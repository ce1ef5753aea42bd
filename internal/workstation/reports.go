package workstation

import (
	"slices"

	"github.com/pulse-qr/pulse-qr/internal/act/outcome"
	"github.com/pulse-qr/pulse-qr/internal/link/message"
	"github.com/pulse-qr/pulse-qr/pulse"
)

// reports are what came of the latest challenges. Hears carry them, so the
// phone learns an outcome whatever else has taken the monitor since.
type reports struct {
	list []pulse.Report // in the order in which they left the monitor
	turn int
	// long says that the last hear had many, and longFrom is where the next such begins.
	long     bool
	longFrom int
	listed   bool // the latest was one of several on the monitor
}

// remembered is how many reports are kept of acts that came one at a time.
const remembered = 8

func isRunning(report pulse.Report) bool { return report.Outcome == string(outcome.Pending) }

// note takes a challenge's outcome, or outcome.Pending once its act runs.
// It was shown among so many acts, all of which the phone will want to hear of.
func (r *reports) note(challenge pulse.Challenge, ending outcome.Outcome, among int) {
	r.listed = among > 1
	report := pulse.Report{Challenge: pulse.HashOf(challenge).Tag(), Outcome: string(ending)}
	if i := slices.IndexFunc(r.list, func(old pulse.Report) bool { return old.Challenge == report.Challenge }); i >= 0 {
		r.list[i] = report
		return
	}
	for range 2 { // so that what a long list left dwindles
		oldestEnded := slices.IndexFunc(r.list, func(old pulse.Report) bool { return !isRunning(old) })
		if len(r.list) >= remembered+max(among-1, 0) && oldestEnded >= 0 {
			r.list = slices.Delete(r.list, oldestEnded, oldestEnded+1)
		}
	}
	r.list = append(r.list, report)
}

func (r *reports) anyRunning() bool { return slices.ContainsFunc(r.list, isRunning) }

// next returns the latest, which the phone most likely has on its screen, and each of the others in turn.
// After a list, every other hear has many instead, unless it must be short.
func (r *reports) next(short bool) []pulse.Report {
	r.long = !r.long && !short && (r.listed || len(r.list) > remembered)
	if r.long {
		r.longFrom += message.MaxReports
		if r.longFrom >= len(r.list) {
			r.longFrom = 0
		}
		return slices.Clone(r.list[r.longFrom:min(r.longFrom+message.MaxReports, len(r.list))])
	}
	others := len(r.list) - 1
	if others < 1 {
		return slices.Clone(r.list)
	}
	r.turn = (r.turn + 1) % others
	return []pulse.Report{r.list[others], r.list[r.turn]}
}
