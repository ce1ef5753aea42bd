//go:build unix

package apps_test

import (
	"os/exec"
	"strings"
	"testing"

	"github.com/pulse-qr/pulse-qr/test/apps"
)

func TestTheExamplesInOtherLanguagesRun(t *testing.T) {
	t.Parallel()
	d, page := apps.Ready(t, bin), pages(t)["docs/delegates.md"]
	for _, c := range []struct{ language, file, program, want string }{
		{"python", "ask.py", "python3", "Simulated payment of 12.50 USD to Alice"},
		{"js", "ask.mjs", "node", "Simulated payment of 7.25 USD to Bob"},
	} {
		program, err := exec.LookPath(c.program)
		if err != nil {
			t.Skipf("there is no %s here", c.program)
		}
		d.Write(c.file, strings.Join(blocks(page, c.language), "\n"))
		command := d.Command("pulse-qr-agent")
		command.Path, command.Args = program, []string{program, c.file}
		script := apps.Start(t, command)
		d.Answer("not verified", "approve")
		expect(t, script.Exits(0), c.want)
		d.Phone.Says("Receipt from")
		d.Dismiss()
	}
}
