package main

import (
	"cmp"
	"errors"
	"fmt"
	"os"

	"github.com/pulse-qr/pulse-qr/client"
	"github.com/pulse-qr/pulse-qr/internal/storage/statedir"
	"github.com/pulse-qr/pulse-qr/internal/storage/vault"
	"github.com/pulse-qr/pulse-qr/internal/ui/terminal"
	"github.com/pulse-qr/pulse-qr/internal/workstation"
	"github.com/pulse-qr/pulse-qr/internal/workstation/diskstore"
	"github.com/pulse-qr/pulse-qr/internal/workstation/operator"
	"github.com/pulse-qr/pulse-qr/pulse"
)

// home is the flags by which the operator's commands reach a workstation.
type home struct {
	State string `type:"path" placeholder:"DIR" env:"PULSE_QR_STATE" help:"The workstation's state folder."`

	terminal.Passphrases `embed:""`

	passphrase string
}

func (h *home) dir() string { return cmp.Or(h.State, statedir.Default("workstation")) }

func (h *home) config() workstation.Config {
	return workstation.Config{LocalDelegate: func() (pulse.PublicKey, error) {
		key, err := client.CreateKey(client.DefaultKeyPath())
		if err != nil {
			return pulse.PublicKey{}, err
		}
		return key.Public(), nil
	}}
}

func (h *home) running() operator.Remote { return operator.Remote(h.dir()) }

// askOnce asks for the passphrase, however often a command needs it.
func (h *home) askOnce() (_ string, err error) {
	if h.passphrase == "" {
		h.passphrase, err = h.Ask("Passphrase or recovery key")
	}
	return h.passphrase, err
}

// opened opens the state folder, still locked, for a command that found no app running.
func (h *home) opened(use func(*workstation.Workstation) error) error {
	w, err := diskstore.OpenWorkstation(h.dir(), h.config())
	if err != nil {
		return err
	}
	err = use(w)
	return errors.Join(err, w.Close())
}

// do runs a command in the running app or, if there is none, on the state folder itself.
func (h *home) do(command operator.Command) (status operator.Status, err error) {
	status, err = h.running().Do(command)
	if !errors.Is(err, operator.ErrNotRunning) {
		return status, err
	}
	err = h.opened(func(w *workstation.Workstation) error {
		if err := h.unlock(w); err != nil {
			return err
		}
		status, err = operator.Local{Workstation: w}.Do(command)
		return err
	})
	return status, err
}

// tell is do for a command that answers with one sentence.
func (h *home) tell(command operator.Command, done string) error {
	_, err := h.do(command)
	return report(err, done)
}

func (h *home) unlock(w *workstation.Workstation) error {
	if w.Views.Get().Phase == workstation.NotSetUp {
		return workstation.ErrNotSetUp
	}
	for {
		passphrase, err := h.askOnce()
		if err == nil {
			err = w.Unlock(passphrase)
		}
		if !errors.Is(err, vault.ErrWrongSecret) || !h.Typed() {
			return err
		}
		fmt.Fprintln(os.Stderr, err)
		h.passphrase = ""
	}
}

func report(err error, done string) error {
	if err == nil {
		fmt.Println(done)
	}
	return err
}
