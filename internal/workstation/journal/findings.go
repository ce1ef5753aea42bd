package journal

import (
	"github.com/pulse-qr/pulse-qr/internal/act/outcome"
	"github.com/pulse-qr/pulse-qr/internal/workstation/audit"
	"github.com/pulse-qr/pulse-qr/pulse"
)

// Finding is what a look-up made of an act: ALLOW if it took effect, FAILED if
// it did not, and UNKNOWN if it could not tell. It is zero if there was none.
type Finding struct {
	Outcome outcome.Outcome `json:"outcome"`
	// Receipt is the number of the look-up's own log entry.
	Receipt int64 `json:"receipt"`
}

// Conclusive reports whether the look-up could tell.
func (f Finding) Conclusive() bool { return f.Outcome == outcome.Allow || f.Outcome == outcome.Failed }

func findingKey(key string) string { return "workstation/found/" + key }

// Finding returns a request's latest conclusive look-up, or else its latest.
func (j *Journal) Finding(key string) (found Finding, err error) {
	err = j.db.Load(findingKey(key), &found)
	return found, err
}

// NoteFinding logs a look-up of an ended request, and keeps what it found. News unsettles the request.
func (j *Journal) NoteFinding(key string, found outcome.Outcome, reason string) (Finding, error) {
	finding := Finding{Outcome: found}
	before, act, err := j.Ended(key)
	if err != nil {
		return finding, err
	}
	err = j.Note(outcome.Reconciled, pulse.Hash{}, audit.Entry{
		Delegate: act.Delegate, DelegateKey: act.DelegateKey, ID: act.ID, Route: act.Route, Amount: act.Amount,
		Found: found, Reason: reason,
	})
	if err != nil {
		return finding, err
	}
	finding.Receipt = j.last.Receipt.Sequence
	switch {
	case !finding.Conclusive() && before.Found.Conclusive():
		return finding, nil
	case finding.Conclusive() && found != before.Known():
		if err := j.setUnsettled(act, found); err != nil {
			return finding, err
		}
	}
	return finding, j.db.Save(findingKey(key), finding)
}
