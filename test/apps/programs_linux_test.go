package apps_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/pulse-qr/pulse-qr/test/apps"
)

func TestAProgramIsHeldInWhenTheGateIsKilled(t *testing.T) {
	t.Parallel()
	d := apps.Ready(t, bin)
	d.Write("pay.sh", `cd "$DESK"
"$AGENT" --state workstation stop 2>operating
touch begun
until test -e go; do sleep 0.05; done
touch paid
`)
	d.WriteRoute("slow", "program = 'sh'\nargs = ['"+d.Path("pay.sh")+"']\n"+
		"reconcile = ['sh', '-c', 'test -e \"$DESK/paid\" || exit 10']\n"+
		"env = {DESK = '"+d.Dir+"', AGENT = '"+filepath.Join(bin, "pulse-qr-agent")+"'}\nfield = [{name = 'to'}]\n")
	d.WriteRoute("slip", "program = 'echo'\nargs = ['Bearer $TOKEN']\nsecrets = ['TOKEN']\n")
	d.Must("same-user", "allow")
	d.Ticket("local", "slow")
	expect := func(text string, wants ...string) {
		t.Helper()
		for _, want := range wants {
			if !strings.Contains(text, want) {
				t.Errorf("no %q in: %s", want, text)
			}
		}
	}
	expect(d.Start("route", "check", "slip").Exits(1), "slip.toml:2: $TOKEN is not filled in", "TOKEN is not set")

	d.Start("request", "slow", "to=Confidential", "--id", "one")
	d.Answer("Confidential", "approve")
	await := func(done func() bool) {
		t.Helper()
		for began := time.Now(); !done(); time.Sleep(20 * time.Millisecond) {
			if time.Since(began) > time.Minute {
				t.Fatal("gave up waiting")
			}
		}
	}
	await(func() bool {
		_, err := os.Stat(d.Path("begun"))
		return err == nil
	})
	operating, _ := os.ReadFile(d.Path("operating"))
	expect(string(operating), "may not operate the gate")
	if strings.Contains(d.Agent.Output(), "Confidential") {
		t.Errorf("a gate without a terminal printed a field: %s", d.Agent.Output())
	}

	d.Agent.Kill()
	d.StartAgent()
	expect(d.Start("reconcile", "one").Exits(exitUnknown), "still running")
	d.Write("go", "")
	await(func() bool {
		running, _ := os.ReadDir(d.Path("workstation", "running"))
		return len(running) == 0
	})
	expect(d.Must("reconcile", "one"), "took effect")

	d.Write("pay.sh", "true")
	expect(d.Must("status"), "changed: "+d.Path("pay.sh"))
}
