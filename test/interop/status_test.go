//go:build interop && linux

package interop

import (
	"os"
	"testing"
)

func TestStatusAndDoctorForADelegate(t *testing.T) {
	d := newDelegate(t, map[string]string{"old.toml": "program = 'true'"})
	d.Check(os.WriteFile(d.RouteFile("old.toml"), []byte("program = 'false'"), 0o600))
	for _, command := range []string{"pulse-qr-agent status", "pulse-qr-agent doctor"} {
		for _, want := range []string{"the delegate agent", "10000 uses left", "1,000.00 USD left", "changed since"} {
			d.run(command).wants(0, want)
		}
	}
	d.run("pulse-qr-agent status --json").wants(0, `{"role":"delegate","connection":"ok",`)
	d.run("pulse-qr-agent key --key other; pulse-qr-agent doctor --key other").wants(1, "no delegate here")
	d.run("PULSE_QR_KEY=none pulse-qr-agent doctor").wants(1, "pulse-qr-agent key")
	d.Hangup()
	d.run("pulse-qr-agent status --json").wants(1, `"connection":"UNAVAILABLE"`)
	d.run("pulse-qr-agent doctor").wants(1, "not running")
	d.run("test ! -e .config/pulse-qr/workstation").wants(0, "")
}

func TestWithoutHOMETheWorkingFolderIsNotSearched(t *testing.T) {
	d := newDelegate(t, nil)
	d.run("cd .config; env -u HOME pulse-qr-agent routes").wants(32, "/.config/pulse-qr/delegate.key")
}
