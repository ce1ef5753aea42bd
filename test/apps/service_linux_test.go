package apps_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/pulse-qr/pulse-qr/internal/workstation"
	"github.com/pulse-qr/pulse-qr/internal/workstation/operator"
	"github.com/pulse-qr/pulse-qr/test/apps"
)

// installedUnit installs the service beside the built commands, and returns the unit's path.
func installedUnit(t *testing.T) string {
	prefix := t.TempDir()
	if err := os.Symlink(bin, filepath.Join(prefix, "bin")); err != nil {
		t.Fatal(err)
	}
	if out, err := exec.Command("make", "-C", root, "install-service", "PREFIX="+prefix).CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, out)
	}
	return filepath.Join(prefix, "lib/systemd/system/pulse-qr.service")
}

func TestSystemdTakesTheUnit(t *testing.T) {
	t.Parallel()
	if _, err := exec.LookPath("systemd-analyze"); err != nil {
		t.Skip("there is no systemd here")
	}
	unit := installedUnit(t)
	if out, err := exec.Command("systemd-analyze", "verify", unit).CombinedOutput(); err != nil || len(out) > 0 {
		t.Errorf("%v: %s", err, out)
	}
}

func TestTheServicesCommandStartsLockedAndIsDrivenFromOutside(t *testing.T) {
	t.Parallel()
	d := apps.Ready(t, bin)
	d.Agent.Quit()
	unit, _ := os.ReadFile(installedUnit(t))
	line := regexp.MustCompile(`(?m)^ExecStart=\S+ (.*)`).FindStringSubmatch(string(unit))[1]
	service := d.Command("pulse-qr-agent", strings.Fields(strings.ReplaceAll(line, "/run/pulse-qr", d.Dir))...)
	service.Env = slices.DeleteFunc(service.Env, func(v string) bool { return strings.Contains(v, "PASSPHRASE") })
	d.Agent = apps.Start(t, service)
	d.Agent.Input.Close()
	d.Await("a locked gate", func(s operator.Status) bool { return s.Phase == workstation.Locked })
	watch := d.Start("watch")
	watch.Says("pulse-qr-agent unlock")
	d.Must("unlock")
	d.Start("request", "pay", "to=Alice", "amount=1")
	watch.Says("WAITING FOR THE OWNER")
	if strings.Contains(d.Agent.Output(), "Alice") {
		t.Errorf("the journal would get the act:\n%s", d.Agent.Output())
	}
}
