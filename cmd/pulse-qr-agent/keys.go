package main

import (
	"cmp"
	"errors"
	"fmt"
	"os"

	"github.com/pulse-qr/pulse-qr/internal/storage/vault"
	"github.com/pulse-qr/pulse-qr/internal/ui/terminal"
	"github.com/pulse-qr/pulse-qr/internal/workstation"
	"github.com/pulse-qr/pulse-qr/internal/workstation/backup"
	"github.com/pulse-qr/pulse-qr/internal/workstation/operator"
	"github.com/pulse-qr/pulse-qr/internal/workstation/passphrase"
)

type initCommand struct {
	Name string `help:"What the owner's phone calls this workstation. Defaults to the host's name."`
}

func (c *initCommand) Run(h *home) error {
	err := h.opened(func(w *workstation.Workstation) error { return c.setUp(h, w) })
	return report(err, "Next, start pulse-qr-agent and pair a phone.")
}

func (c *initCommand) setUp(h *home, w *workstation.Workstation) error {
	if w.Views.Get().Phase != workstation.NotSetUp {
		return fmt.Errorf("%s is already set up", h.dir())
	}
	passphrase, err := h.askNew()
	if err != nil {
		return err
	}
	host, _ := os.Hostname()
	recoveryKey, err := w.SetUp(cmp.Or(c.Name, host, "Workstation"), passphrase)
	return report(err, "Your recovery key opens the workstation if you forget the passphrase.\n"+
		"Write it down now; it is not shown again.\n\n    "+recoveryKey+"\n")
}

func (h *home) askNew() (string, error) {
	chosen, err := h.AskNew()
	if warning := passphrase.Warning(chosen); err == nil && warning != "" {
		fmt.Fprintln(os.Stderr, warning, "Change it with: pulse-qr-agent passphrase")
	}
	return chosen, err
}

type unlockCommand struct{}

func (unlockCommand) Run(h *home) error {
	if _, err := h.running().Do(operator.GetStatus{}); err != nil {
		return err
	}
	passphrase, err := h.askOnce()
	if err != nil {
		return err
	}
	status, err := h.running().Do(operator.Unlock{Passphrase: passphrase})
	return report(err, "Unlocked; the workstation is "+string(status.Phase)+".")
}

type passphraseCommand struct{}

func (passphraseCommand) Run(h *home) error {
	old, err := h.askOnce()
	if err != nil {
		return err
	}
	next, err := h.askNew()
	if err != nil {
		return err
	}
	return h.tell(operator.ChangePassphrase{Old: old, New: next},
		"The passphrase is changed. The recovery key stays, and older backups keep the old passphrase.")
}

type backupCommand struct {
	File string `arg:"" type:"path" help:"A new file."`
}

func (c *backupCommand) Run(h *home) error {
	passphrase, err := h.askOnce()
	if err != nil {
		return err
	}
	file, err := os.OpenFile(c.File, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return err
	}
	if err := errors.Join(backup.Write(h.dir(), file, passphrase), file.Sync(), file.Close()); err != nil {
		return errors.Join(h.countIfWrong(err), os.Remove(c.File))
	}
	if err := h.doLocked(operator.NoteBackup{Passphrase: passphrase}); err != nil {
		fmt.Fprintln(os.Stderr, "The backup is whole, but the log could not record it:", err)
	}
	return report(nil, "Backed up, and checked. Today's passphrase, or the recovery key, opens it.")
}

// doLocked runs a command in the running app or, if there is none, on the state folder without unlocking it.
func (h *home) doLocked(command operator.Command) error {
	if _, err := h.running().Do(command); !errors.Is(err, operator.ErrNotRunning) {
		return err
	}
	return h.opened(func(w *workstation.Workstation) error {
		_, err := operator.Local{Workstation: w}.Do(command)
		return err
	})
}

// countIfWrong returns the error of a command that tried the passphrase itself, and has a wrong one logged.
func (h *home) countIfWrong(err error) error {
	if errors.Is(err, vault.ErrWrongSecret) {
		_ = h.doLocked(operator.Unlock{Passphrase: h.passphrase}) // it fails alike, and counts the try
	}
	return err
}

type repairCommand struct {
	Yes bool `help:"Do not ask."`
}

func (c *repairCommand) Run(h *home) error {
	passphrase, err := h.askOnce()
	if err != nil {
		return err
	}
	repaired, err := backup.Repair(h.dir(), passphrase, func(damage error) bool {
		fmt.Fprintln(os.Stderr, damage)
		return c.Yes || terminal.Confirm("Going on from what is left ends every ticket, and unpairs the phone. Go on?")
	})
	if repaired.RecoveryKey != "" {
		fmt.Println("The recovery block was damaged. Write down this new recovery key; it is not shown again.\n" +
			"The old one opens only older backups.\n\n    " + repaired.RecoveryKey + "\n")
	}
	switch {
	case err != nil:
		return h.countIfWrong(err)
	case repaired.EndsTickets:
		return report(h.opened(h.unlock), "Every ticket has ended: start pulse-qr-agent, and pair the phone again.\n"+
			"Requests may be missing from the log, so check with each provider before you approve one again.")
	}
	return report(nil, "The gate can be unlocked as it is, and its tickets stay. Check the rest with: "+
		"pulse-qr-agent doctor")
}

type restoreCommand struct {
	File *os.File `arg:"" help:"A file that backup wrote."`
}

func (c *restoreCommand) Run(h *home) error {
	passphrase, err := h.askOnce()
	if err == nil {
		err = backup.Restore(h.dir(), c.File, passphrase)
	}
	if err == nil {
		err = h.opened(h.unlock)
	}
	return report(err, "Restored. Every ticket has ended: start pulse-qr-agent, and pair the phone again.")
}
