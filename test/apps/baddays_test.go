package apps_test

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/pulse-qr/pulse-qr/internal/workstation/operator"
	"github.com/pulse-qr/pulse-qr/test/apps"
)

func pays(d *apps.Desk, amount string) {
	request := d.Start("request", "pay", "to=東京", "amount="+amount)
	d.Answer(amount+" USD", "approve")
	request.Exits(0)
	d.Dismiss()
}

func expect(t *testing.T, output string, wanted ...string) {
	t.Helper()
	for _, want := range wanted {
		if !strings.Contains(output, want) {
			t.Errorf("no %q in:\n%s", want, output)
		}
	}
}

func TestStopLockAndASecondProcess(t *testing.T) {
	t.Parallel()
	d := apps.Ready(t, bin)
	waiting := d.Start("request", "pay", "to=x", "amount=1")
	d.Await("the act", func(s operator.Status) bool { return s.Act != nil })
	expect(t, d.Must("status", "--json"), `"route":"pay"`, `"phase":"ready"`)
	expect(t, d.Start("--terminal").Exits(1), "already using this state folder")
	d.Must("stop")
	waiting.Exits(exitStopped)
	d.Must("lock")
	d.Start("request", "pay", "to=x", "amount=1").Exits(exitLocked)
	d.Write("wrong", "not the passphrase")
	expect(t, d.Start("unlock", "--passphrase-file", d.Path("wrong")).Exits(1),
		"neither the passphrase nor the recovery key")

	d.Write("forgotten", strings.ToLower(d.RecoveryKey)+"\na whole new passphrase\n")
	d.Must("passphrase", "--passphrase-file", d.Path("forgotten"))
	d.Agent.Quit()
	expect(t, d.Start("status", "--json").Exits(1), "not-running")
	d.Write("recovery", "a whole new passphrase")
	d.StartAgent()
	expect(t, d.Must("status"), "stopped", "PULSE ONLY")
	expect(t, d.Must("resume"), "ready")
}

func TestALostPhoneIsReplacedAndHistoryKept(t *testing.T) {
	t.Parallel()
	d := apps.Ready(t, bin)
	pays(d, "1.00")
	d.Phone.Kill()
	d.Must("unpair")
	d.Start("request", "pay", "to=x", "amount=1").Exits(exitLocked)
	if err := os.RemoveAll(d.Path("phone")); err != nil {
		t.Fatal(err)
	}
	d.StartPhone()
	d.Pair()
	pays(d, "2.00")

	export := d.Command("pulse-qr-agent", "log", "export")
	log, err := export.Output()
	if err != nil {
		t.Fatal(err)
	}
	d.Write("log.jsonl", "\uFEFF"+strings.ReplaceAll(string(log), "\n", "\r\n"))
	executor := regexp.MustCompile(`Executor key: (\w+)`).FindStringSubmatch(d.Must("status"))[1]
	elsewhere := []string{"--state", d.Path("none"), "log", "verify", d.Path("log.jsonl")}
	expect(t, d.Start(elsewhere...).Exits(1), "--executor")
	if out := d.Must(append(elsewhere, "--executor", strings.ToUpper(executor))...); strings.Count(out, "Owner:") != 2 {
		t.Error(out)
	}
	expect(t, d.Must("log"), "TICKETS-ENDED", "to=東京")
}

func TestLostStateRefusesUntilABackupIsRestored(t *testing.T) {
	t.Parallel()
	d := apps.Ready(t, bin)
	d.WriteRoute("hello", "title = 'Hello'\nprogram = 'true'\nsecrets = ['TOKEN']\n")
	secret := d.Start("secret", "set", "TOKEN")
	secret.Type("a very secret value")
	secret.Input.Close()
	secret.Exits(0)
	d.Must("backup", d.Path("backup"))
	pays(d, "1.00")
	d.Agent.Quit()

	files, _ := filepath.Glob(d.Path("workstation", "*.*"))
	for _, file := range append(files, d.Path("backup")) {
		if text, _ := os.ReadFile(file); strings.Contains(string(text), "very secret") {
			t.Errorf("%s holds the secret", file)
		}
	}
	if err := os.Remove(d.Path("workstation", "state.db")); err != nil {
		t.Fatal(err)
	}
	expect(t, d.Start("--terminal").Exits(1), "state.db")
	expect(t, d.Start("doctor").Exits(1), "restore a backup")
	whole, _ := os.ReadFile(d.Path("backup"))
	d.Write("cut", string(whole[:len(whole)-1]))
	expect(t, d.Start("restore", d.Path("cut")).Exits(1), "damaged or cut short")

	d.Must("restore", d.Path("backup"))
	d.StartAgent()
	expect(t, d.Must("status", "--json"), `"phase":"unpaired"`, `"secrets":["TOKEN"]`, `{"name":"hello"}`)
	d.Pair()
	pays(d, "2.00")
}
