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
	Start
	ChooseCamera
	ResetClock
	AddDelegateUser
	DenySameUser
	AllowBrowser
	AmendTicket // the delegate's name, and perhaps a route to add
)

// Step is an action, and what to apply it to.
type Step struct {
	Action  Action
	Subject string
}

const addDelegateUser = "pulse-qr-agent delegate add NAME --user USER"

// terminalWords give each action's shell command, and the words that lead up to it in an error.
var terminalWords = map[Action]struct{ lead, command string }{
	Start:           {"start it with", "pulse-qr-agent"},
	SetUp:           {"open its window, or run", "pulse-qr-agent init"},
	Unlock:          {"unlock it in its window, or run", "pulse-qr-agent unlock"},
	Pair:            {"pair one in the window, or run", "pulse-qr-agent pair"},
	Unpair:          {"to replace it, first run", "pulse-qr-agent unpair"},
	Resume:          {"they resume it in its window, or with", "pulse-qr-agent resume"},
	ProposeTicket:   {"the operator proposes a ticket with", "pulse-qr-agent ticket"},
	AmendTicket:     {"the operator proposes that with", "pulse-qr-agent ticket --amend"},
	AddDelegate:     {"the operator adds it with", "pulse-qr-agent delegate add NAME --public-key"},
	CheckRoutes:     {"the operator finds it with", "pulse-qr-agent route check"},
	SetSecret:       {"the operator sets it with", "pulse-qr-agent secret set"},
	ChooseCamera:    {"choose another with", "pulse-qr-agent camera"},
	ResetClock:      {"end every ticket and reset it with", "pulse-qr-agent reset-clock"},
	AddDelegateUser: {"add one with", addDelegateUser},
	DenySameUser:    {"refuse them with", "pulse-qr-agent same-user deny"},
	AllowBrowser:    {"the operator accepts the risk with", "pulse-qr-agent browser-phone allow"},
	SeparateUsers: {
		"run it as another user (" + addDelegateUser + "), or accept the risk with",
		"pulse-qr-agent same-user allow",
	},
}

// Shell is the command line that takes the step.
func (s Step) Shell() string {
	return strings.TrimSpace(terminalWords[s.Action].command + " " + s.Subject)
}

// Command words the step for a terminal, a delegate or the log.
func (s Step) Command() string { return terminalWords[s.Action].lead + ": " + s.Shell() }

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
	// Wrappers have added their words around the found error's own, and those words stay.
	return strings.Replace(err.Error(), found.Error(), found.Reason.Error(), 1), found.Step
}
