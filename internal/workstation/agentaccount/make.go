package agentaccount

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"os/user"
	"path/filepath"
	"strings"

	"github.com/pulse-qr/pulse-qr/pulse"
)

// Make sets the account up, and returns its key. It needs root. Running it again finishes or renews
// what is there, and keeps the key.
func (a Account) Make() (key pulse.PublicKey, err error) {
	if err := a.check(); err != nil {
		return key, err
	}
	if _, err := exec.LookPath("sudo"); err != nil {
		return key, errors.New("an agent's account needs sudo, which is not installed")
	}
	for _, step := range []func() error{a.makeFolders, a.makeUser, a.placeProgram, a.writeRule} {
		if err := step(); err != nil {
			return key, err
		}
	}
	return KeyOf(a.User(), a.program(), nil)
}

func (a Account) makeFolders() error {
	sockets := filepath.Dir(a.Socket())
	for _, folder := range []string{Root, a.Folder(), sockets} {
		// Chmod undoes a strict umask.
		if err := errors.Join(os.MkdirAll(folder, 0o755), os.Chmod(folder, 0o755)); err != nil {
			return err
		}
	}
	return os.Chown(sockets, a.Operator, -1)
}

func (a Account) makeUser() error {
	if found, err := user.Lookup(a.User()); err == nil {
		if found.HomeDir != a.home() {
			return fmt.Errorf("the account %s is there already, and is someone else's: choose another name", a.User())
		}
		return nil
	}
	_, err := output(exec.Command("useradd", "--system", "--user-group", "--create-home", "--home-dir", a.home(),
		"--shell", "/usr/sbin/nologin", "--comment", "Pulse QR AI agent", a.User()))
	if err != nil {
		return fmt.Errorf("cannot make the account %s: %w", a.User(), err)
	}
	return os.Chmod(a.home(), 0o700)
}

// placeProgram links to this program, so that the account follows upgrades. One that the account
// cannot reach, as in a private home folder, is copied.
func (a Account) placeProgram() error {
	self, err := os.Executable()
	if err != nil {
		return err
	}
	staged := a.program() + ".new"
	os.Remove(staged) // left by an interrupted try
	if exec.Command("sudo", "--user", a.User(), "--", "test", "-x", self).Run() == nil {
		err = os.Symlink(self, staged)
	} else {
		_, err = output(exec.Command("install", "-m", "0755", self, staged))
	}
	if err != nil {
		return err
	}
	return os.Rename(staged, a.program())
}

// writeRule allows one command line and no other. A mistake in any rule can disable sudo, so it is checked
// first, under a name that sudo skips.
func (a Account) writeRule() error {
	rule := fmt.Sprintf("Defaults>%[1]s !requiretty, !use_pty\n#%[2]d, %[1]s ALL = (%[1]s) NOPASSWD: %[3]s\n",
		a.User(), a.Operator, strings.Join(a.server(), " "))
	staged := a.Rule() + ".new"
	defer os.Remove(staged)
	if err := os.WriteFile(staged, []byte(rule), 0o440); err != nil {
		return err
	}
	if _, err := output(exec.Command("visudo", "-c", "-q", "-f", staged)); err != nil {
		return fmt.Errorf("sudo does not take the account's rule: %w", err)
	}
	return os.Rename(staged, a.Rule())
}
