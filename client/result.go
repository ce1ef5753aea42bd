package client

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"
)

// State is how a request ended.
type State string

// Only after the first four may the route's program have run.
const (
	Allow   State = "ALLOW"   // dispatched, and it succeeded
	Failed  State = "FAILED"  // dispatched, and it reported failure
	Unknown State = "UNKNOWN" // it may have taken effect: reconcile it, and do not ask anew
	Pending State = "PENDING" // not ended yet: fetch its result later

	Denied      State = "DENIED"      // by the owner
	Silent      State = "SILENT"      // no approval in time
	Used        State = "USED"        // the ticket's budget or uses would be exceeded
	Expired     State = "EXPIRED"     // the ticket
	Revoked     State = "REVOKED"     // the ticket
	Forged      State = "FORGED"      // a signature or binding is wrong
	Refused     State = "REFUSED"     // the request is wrong, or no ticket covers it
	Withdrawn   State = "WITHDRAWN"   // by the delegate, or by a restart
	Busy        State = "BUSY"        // this delegate has too many requests
	Stopped     State = "STOPPED"     // by the operator
	Locked      State = "LOCKED"      // the gate is not unlocked and paired
	Error       State = "ERROR"       // the gate's storage, clock or route failed
	Unavailable State = "UNAVAILABLE" // the gate could not be reached
)

var exitCodes = map[State]int{
	Allow: 0, Failed: 10, Unknown: 11, Pending: 12,
	Denied: 20, Silent: 21, Used: 22, Expired: 23, Revoked: 24, Forged: 25, Refused: 26,
	Withdrawn: 27, Busy: 28, Stopped: 29, Locked: 30, Error: 31, Unavailable: 32,
}

// ExitCode is the status with which `pulse-qr-agent request` exits. A state
// from a newer gate counts as Unknown.
func (s State) ExitCode() int {
	if code, ok := exitCodes[s]; ok {
		return code
	}
	return exitCodes[Unknown]
}

// Result is the gate's answer.
type Result struct {
	State State `json:"state"`
	// Reason says why, and what to do next.
	Reason string `json:"reason,omitzero"`
	ID     string `json:"id,omitzero"`
	// Receipt is the number of its entry in the gate's log, or 0.
	Receipt int64 `json:"receipt,omitzero"`
	// ExitCode, Output and Errors are the program's, with secrets redacted.
	ExitCode int    `json:"exitCode,omitzero"`
	Output   []byte `json:"output,omitzero"`
	Errors   []byte `json:"errors,omitzero"`
}

// StateError is any state but Allow.
type StateError struct {
	State  State
	Reason string
}

func (e *StateError) Error() string { return fmt.Sprintf("%s: %s", e.State, e.Reason) }

// ExitCode is that of the state.
func (e *StateError) ExitCode() int { return e.State.ExitCode() }

// Err returns nil if the state is Allow, and otherwise a *[StateError].
func (r Result) Err() error {
	if r.State == Allow {
		return nil
	}
	return &StateError{r.State, r.Reason}
}

// ResultOf is the reverse of [Result.Err]. Any other error is Unavailable.
func ResultOf(err error) Result {
	if refusal, ok := errors.AsType[*StateError](err); ok {
		return Result{State: refusal.State, Reason: refusal.Reason}
	}
	return Result{State: Unavailable, Reason: fmt.Sprint(err)}
}

// Report is a result as `request --json` prints it, with its output as text.
type Report struct {
	State    State  `json:"state"`
	Reason   string `json:"reason,omitempty"`
	ID       string `json:"id,omitempty"`
	Receipt  int64  `json:"receipt,omitzero"`
	ExitCode *int   `json:"exitCode,omitempty"`
	Output   string `json:"output"`
	// OutputBase64 has the exact bytes of an output that is not UTF-8.
	OutputBase64 []byte `json:"outputBase64,omitempty"`
	Errors       string `json:"errors,omitempty"`
}

// Report returns the result for JSON that people and models read.
func (r Result) Report() Report {
	text := func(output []byte) string { return strings.ToValidUTF8(string(output), "\uFFFD") }
	report := Report{State: r.State, Reason: r.Reason, ID: r.ID, Receipt: r.Receipt, Output: text(r.Output), Errors: text(r.Errors)}
	if r.State == Allow || r.ExitCode > 0 {
		report.ExitCode = &r.ExitCode
	}
	if !utf8.Valid(r.Output) {
		report.OutputBase64 = r.Output
	}
	return report
}

// Status is what a delegate may know of the gate.
type Status struct {
	Workstation string `json:"workstation"`
	Delegate    string `json:"delegate"`
	// SigningKey verifies the gate's SSH signatures. It is a line for authorized_keys.
	SigningKey string  `json:"signingKey"`
	Routes     []Route `json:"routes"`
}

// Report returns the status without its forms, for people and models to read.
func (s Status) Report() Status {
	s.Routes = slices.Clone(s.Routes)
	for i := range s.Routes {
		s.Routes[i].Form = nil
	}
	return s
}

// Route is something that a delegate may ask for.
type Route struct {
	Name        string `json:"name"`
	Title       string `json:"title"`
	Description string `json:"description,omitzero"`
	Usage       string `json:"usage"`
	// Remaining is what is left of this delegate's budget, such as "12.50 USD".
	Remaining string `json:"remaining,omitzero"`
	// Problem says why a request would be refused now.
	Problem string `json:"problem,omitzero"`
	// Form is the route's definition, as the owner's phone has it.
	Form []byte `json:"form,omitzero"`
}
