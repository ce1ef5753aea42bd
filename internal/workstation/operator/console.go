// Package operator lets the person who runs a workstation drive it from a
// terminal: in the app's own process, or through a socket inside the state
// folder, which no other OS user can enter. Delegates have another socket.
package operator

import (
	"context"
	"fmt"
	"iter"

	"github.com/pulse-qr/pulse-qr/internal/workstation"
	"github.com/pulse-qr/pulse-qr/pulse"
)

// Console is a workstation, here or behind its socket.
type Console interface {
	// Do runs a command, and returns the status after it.
	Do(Command) (Status, error)
	// Watch yields the status now and at each change, until ctx or the workstation ends.
	Watch(ctx context.Context) iter.Seq[Status]
}

// Verb is what a command does.
type Verb string

// The comments say which members of a Command each verb reads.
const (
	Look             Verb = "status"
	Unlock           Verb = "unlock" // Passphrase
	Lock             Verb = "lock"
	ChangePassphrase Verb = "passphrase" // Passphrase, Value
	Pair             Verb = "pair"
	Confirm          Verb = "confirm" // Name: the code
	Unpair           Verb = "unpair"  // Passphrase
	Propose          Verb = "ticket"  // Name, Routes
	Cancel           Verb = "cancel"
	Stop             Verb = "stop"
	Resume           Verb = "resume"
	ResetClock       Verb = "reset-clock"
	Listen           Verb = "listen"
	Typed            Verb = "typed"           // Name: a code's text
	SetCamera        Verb = "camera"          // Name
	AddDelegate      Verb = "add-delegate"    // Name, Key
	RemoveDelegate   Verb = "remove-delegate" // Name
	SetSecret        Verb = "set-secret"      // Name, Value
	RemoveSecret     Verb = "remove-secret"   // Name
	AllowSameUser    Verb = "allow-same-user" // Passphrase
	DenySameUser     Verb = "deny-same-user"
)

// Command is one step of the operator's.
type Command struct {
	Verb       Verb
	Name       string
	Routes     []string
	Key        pulse.PublicKey
	Passphrase string
	Value      []byte
}

// Local is the Console of a workstation in this process.
type Local struct{ *workstation.Workstation }

// Do runs a command.
func (l Local) Do(c Command) (Status, error) {
	err := l.run(c)
	return l.status(l.Views.Get()), err
}

// Watch follows the workstation's views.
func (l Local) Watch(ctx context.Context) iter.Seq[Status] {
	return func(yield func(Status) bool) {
		for view := range l.Views.Watch(ctx) {
			if !yield(l.status(view)) {
				return
			}
		}
	}
}

func (l Local) status(view workstation.View) Status { return StatusOf(view, l.Watcher.Sights.Get()) }

func (l Local) run(c Command) error {
	switch c.Verb {
	case Look:
		_, _ = l.Routes() // while locked there are none to read again
		return nil
	case Unlock:
		return l.Unlock(c.Passphrase)
	case Lock:
		return l.Lock()
	case ChangePassphrase:
		return l.ChangePassphrase(c.Passphrase, string(c.Value))
	case Pair:
		return l.StartPairing()
	case Confirm:
		return l.ConfirmPairing(c.Name)
	case Unpair:
		return l.Unpair(c.Passphrase)
	case Propose:
		return l.Propose(c.Name, c.Routes...)
	case Cancel:
		return l.Cancel()
	case Stop:
		return l.Stop()
	case Resume:
		return l.Resume()
	case ResetClock:
		return l.ResetClock()
	case Listen:
		return l.Look(true)
	case Typed:
		l.Receive(c.Name)
		return nil
	case SetCamera:
		return l.SetCamera(c.Name)
	case AddDelegate:
		return l.AddDelegate(c.Name, c.Key)
	case RemoveDelegate:
		return l.RemoveDelegate(c.Name)
	case SetSecret:
		return l.SetSecret(c.Name, append([]byte{}, c.Value...))
	case RemoveSecret:
		return l.SetSecret(c.Name, nil)
	case AllowSameUser, DenySameUser:
		return l.AllowSameUser(c.Verb == AllowSameUser, c.Passphrase)
	}
	return fmt.Errorf("the running app does not know the command %q; restart it, so that both are the same release", c.Verb)
}
