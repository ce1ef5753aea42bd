package apps_test

import (
	"os/exec"
	"syscall"
	"testing"

	"github.com/pulse-qr/pulse-qr/internal/workstation/operator"
	"github.com/pulse-qr/pulse-qr/test/apps"
)

func TestChangingThePassphraseLeavesALockedGateLocked(t *testing.T) {
	t.Parallel()
	d := apps.NewDesk(t, bin)
	d.StartAgent()
	d.Must("lock")
	d.Write("change", d.RecoveryKey+"\na whole new passphrase\n")
	d.Must("passphrase", "--passphrase-file", d.Path("change"))
	expect(t, d.Must("status", "--json"), `"phase":"locked"`)
	expect(t, d.Must("log"), "GATE-LOCKED", "PASSPHRASE-CHANGED")
	expect(t, d.Must("log", "verify"), "The log is whole")

	// An app that kept running would lock the folder, and so block the init that it tells the user
	// to run.
	unattended := d.Command("pulse-qr-agent", "--terminal", "--state", d.Path("new"), "--socket", d.Path("new.sock"))
	unattended.Env = []string{"HOME=" + d.Dir}
	expect(t, apps.Start(t, unattended).Exits(1), "pulse-qr-agent init")
}

func TestAGateUnderNohupOutlivesItsTerminal(t *testing.T) {
	t.Parallel()
	nohup, err := exec.LookPath("nohup")
	if err != nil {
		t.Skip(err)
	}
	d := apps.NewDesk(t, bin)
	command := d.Command("pulse-qr-agent", "--terminal")
	command.Path, command.Args = nohup, append([]string{nohup}, command.Args...)
	apps.Start(t, command)
	d.Await("the workstation to start", func(operator.Status) bool { return true })
	if err := command.Process.Signal(syscall.SIGHUP); err != nil {
		t.Fatal(err)
	}
	d.Must("lock")
	d.Must("unlock")
}

func TestWatchSaysWhenTheGateHasClosed(t *testing.T) {
	t.Parallel()
	d := apps.NewDesk(t, bin)
	d.StartAgent()
	watch := d.Start("watch")
	watch.Says("unpaired")
	d.Agent.Quit()
	expect(t, watch.Exits(1), "not running")
}
