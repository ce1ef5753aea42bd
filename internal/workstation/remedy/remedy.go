// Package remedy gives an error a reason and a next step. The step is a value,
// so that a window can name its own button where a terminal names a command.
package remedy

import (
	"errors"
	"strings"
)

// Action is something that the operator can do.
type Action int

// The actions. A comment names the Step's Subject, where it has one.
const (
	None Action = iota
	SetUp
	Unlock
	Pair
	Unpair
	Resume
	ProposeTicket // the delegate's name
	AddDelegate   // its public key
	SeparateUsers
	CheckRoutes
	SetSecret // the secret's name
)

// Step is an action, and what to apply it to.
type Step struct {
	Action  Action
	Subject string
}

// commandWords word each action for someone at a terminal.
var commandWords = map[Action]string{
	SetUp:         "open its window, or run: pulse-qr-agent init",
	Unlock:        "unlock it in its window, or run: pulse-qr-agent unlock",
	Pair:          "pair one in the window, or run: pulse-qr-agent pair",
	Unpair:        "to replace it, first run: pulse-qr-agent unpair",
	Resume:        "they resume it in its window, or with: pulse-qr-agent resume",
	ProposeTicket: "the operator proposes a ticket with: pulse-qr-agent ticket SUBJECT",
	AddDelegate:   "the operator adds it with: pulse-qr-agent delegate add NAME --public-key SUBJECT",
	SeparateUsers: "run it as another user (pulse-qr-agent delegate add NAME --user USER), " +
		"or accept the risk with: pulse-qr-agent same-user allow",
	CheckRoutes: "the operator finds it with: pulse-qr-agent route check",
	SetSecret:   "the operator sets it with `pulse-qr-agent secret set SUBJECT`",
}

// Command words the step for a terminal, a delegate or the log.
func (s Step) Command() string {
	return strings.Replace(commandWords[s.Action], "SUBJECT", s.Subject, 1)
}

// Error is a reason, and the step that removes it.
type Error struct {
	Reason error
	Step   Step
}

// New returns an error whose step needs no subject.
func New(reason string, action Action) error { return &Error{errors.New(reason), Step{Action: action}} }

// Add gives a step to an error.
func Add(reason error, action Action, subject string) error {
	return &Error{reason, Step{action, subject}}
}

func (e *Error) Error() string { return e.Reason.Error() + "; " + e.Step.Command() }

func (e *Error) Unwrap() error { return e.Reason }

// Split returns an error's text without its step, and the step. That is zero if it has none.
func Split(err error) (reason string, step Step) {
	found, ok := errors.AsType[*Error](err)
	if !ok {
		return err.Error(), Step{}
	}
	return strings.Replace(err.Error(), found.Error(), found.Reason.Error(), 1), found.Step
}
