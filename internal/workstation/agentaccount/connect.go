package agentaccount

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"

	"github.com/pulse-qr/pulse-qr/internal/workstation"
	"github.com/pulse-qr/pulse-qr/internal/workstation/delegateserver"
	"github.com/pulse-qr/pulse-qr/internal/workstation/remedy"
	"github.com/pulse-qr/pulse-qr/internal/workstation/settings"
	"github.com/pulse-qr/pulse-qr/pulse"
)

// Connect makes an agent's account, through the system's prompt for rights, adds its delegate, and proposes its
// ticket. It returns the delegate's name. After a failure, it can be run again.
func Connect(w *workstation.Workstation, typedName string, routes []string) (string, error) {
	name, err := settings.DelegateName(typedName)
	if err != nil {
		return "", err
	}
	account, delegates := For(name, w.Dir()), w.Views.Get().Delegates
	known := slices.IndexFunc(delegates, func(d workstation.DelegateView) bool { return d.Name == name })
	switch err := account.check(); {
	case err != nil:
		return "", err
	case len(routes) == 0:
		return "", errors.New("tick at least one route")
	case known >= 0 && !account.Exists():
		return "", fmt.Errorf("there is a delegate named %s already: choose another name", name)
	case !w.Views.Get().Paired():
		return "", remedy.New("no phone is paired", remedy.Pair)
	}
	key, err := account.makeWithPrompt()
	if err == nil && (known < 0 || delegates[known].Key != key) {
		err = w.AddDelegate(name, key)
	}
	if err != nil {
		return "", err
	}
	return name, w.Propose(name, routes...)
}

func (a Account) makeWithPrompt() (key pulse.PublicKey, err error) {
	if runtime.GOOS != "linux" {
		return key, remedy.New("only on Linux can the app make an agent's account", remedy.AddDelegate)
	}
	self, err := os.Executable()
	if err != nil {
		return key, err
	}
	prompt := exec.Command("pkexec", "--disable-internal-agent",
		self, "delegate", "make-account", a.Delegate, "--operator", strconv.Itoa(a.Operator), "--state", a.State)
	key, err = printedKey(prompt)
	const dismissed, notAllowed = 126, 127
	switch code := prompt.ProcessState.ExitCode(); {
	case errors.Is(err, exec.ErrNotFound):
		err = errors.New("this system has no prompt for administrator rights: install pkexec, and try again")
	case code == dismissed:
		err = errors.New("the system's prompt was cancelled, so no account was made")
	case code == notAllowed:
		err = fmt.Errorf("the system did not give administrator rights: %w", err)
	}
	return key, err
}

// Serve answers the gate's agents until ctx ends, from when it has any.
func Serve(ctx context.Context, w *workstation.Workstation) error {
	socket, delegates := For("", w.Dir()).Socket(), -1
	for v := range w.Views.Watch(ctx) {
		// Connect adds a delegate, or at least proposes a ticket.
		if len(v.Delegates) == delegates && v.Proposal == nil {
			continue
		}
		delegates = len(v.Delegates)
		if _, err := os.Stat(filepath.Dir(socket)); err != nil {
			continue
		}
		server, err := delegateserver.Listen(socket, w)
		if err != nil {
			return fmt.Errorf("cannot open the AI agents' socket: %w", err)
		}
		server.Serve(ctx)
		break
	}
	return nil
}
