package outcome

import (
	"regexp"
	"strings"
)

// Step is what a delegate does next, when an answer leaves open whether an act took effect.
type Step string

// The steps.
const (
	FetchResult  Step = "result"    // fetch the request's outcome
	ReconcileAct Step = "reconcile" // have the act looked up
	RepeatID     Step = "same-id"   // ask again later, under the same id
	RepeatCall   Step = "same-call" // make this look-up again later
	AskProvider  Step = "provider"  // a person must find out
	SendRest     Step = "rest"      // ask for the same or a corrected batch, under a new id
)

// Remedy is a step, and the request to take it for. An answer that has one never means "nothing ran".
type Remedy struct {
	Do Step   `json:"do"`
	ID string `json:"id"`
}

// After returns reason followed by the remedy in words.
func (r Remedy) After(reason string) string {
	switch r.Do {
	case FetchResult:
		return reason + "; do not ask anew, but fetch its outcome with: " + r.Command()
	case ReconcileAct:
		return reason + "; do not ask anew, but find out with: " + r.Command()
	case RepeatID:
		return reason + "; then ask again under the same id, since an earlier request under it may have run"
	case RepeatCall:
		return reason + "; this says nothing of the act, so do not ask anew, but look it up again later"
	case AskProvider:
		return reason + "; do not ask anew until the operator or the provider has said whether the act took effect"
	case SendRest:
		return reason + "; to pay the rest, ask for the same or a corrected batch under a new id: " +
			"its paid lines will not be sent again"
	}
	return reason
}

// Command is the shell command for FetchResult and ReconcileAct.
func (r Remedy) Command() string { return "pulse-qr-agent " + string(r.Do) + " " + argument(r.ID) }

var plainWord = regexp.MustCompile(`^[\w./:@+=,-]+$`)

// argument writes an id so that a shell passes it on unchanged.
func argument(id string) string {
	word := id
	if !plainWord.MatchString(id) {
		word = "'" + strings.ReplaceAll(id, "'", `'\''`) + "'"
	}
	if strings.HasPrefix(id, "-") {
		return "-- " + word
	}
	return word
}
