//go:build unix

package route

import (
	"bytes"
	"context"
	"crypto/ed25519"
	"encoding/base64"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/hiddeco/sshsig"
	"golang.org/x/crypto/ssh"

	"github.com/pulse-qr/pulse-qr/internal/act/payload"
)

const testSecret = "s3cret/to+ken=42"

func secret(name string) ([]byte, bool) { return []byte(testSecret), name == "TOKEN" }

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func write(t *testing.T, dir, name, text string) string {
	t.Helper()
	path := filepath.Join(dir, name)
	if err := os.WriteFile(path, []byte(text), 0o700); err != nil {
		t.Fatal(err)
	}
	return path
}

// scripted loads a route that runs script with sh.
func scripted(t *testing.T, script, args, rest string) *Route {
	t.Helper()
	dir := t.TempDir()
	write(t, dir, "run.sh", script)
	return must(LoadFile(write(t, dir, "r.toml", fmt.Sprintf("program = 'sh'\nargs = ['run.sh', %s]\n%s", args, rest))))
}

func input(r *Route, args ...payload.Arg) Input {
	return Input{Payload: must(r.Form.Compose(args)), Secret: secret, IdempotencyKey: "key-1"}
}

func run(t *testing.T, r *Route, in Input) Result {
	t.Helper()
	job := must(r.Prepare(in))
	defer job.Close()
	if err := job.Start(); err != nil {
		t.Fatal(err)
	}
	if job.Start() == nil {
		t.Fatal("the job started twice")
	}
	return job.Wait(t.Context())
}

func TestAValueStaysOneArgument(t *testing.T) {
	t.Setenv("LEAK", "from the gate")
	r := scripted(t, `printf '[%s]' "$@" "$FIELD_MEMO" "$PULSE_QR_AMOUNT_MINOR" "$LEAK" "$MODE"`,
		`'{to}', '--memo={memo}', '{ref}', '{amount}', '{idempotency_key}', '{{to}}'`, `currency = 'eur'
env = {MODE = 'live'}
field = [{name = 'to'}, {name = 'memo'}, {name = 'ref', optional = true}, {name = 'amount', type = 'money'}]`)
	got := run(t, r, input(r, payload.Arg{Name: "to", Value: `a b; $(id) "{memo}"`}, payload.Arg{Name: "memo", Value: "-x"}, payload.Arg{Name: "amount", Value: "12,5"}))
	if want := `[a b; $(id) "{memo}"][--memo=-x][][12.50][key-1][{to}][-x][1250][][live]`; string(got.Output) != want || got.Outcome != Succeeded {
		t.Errorf("got %s, %+v", got.Output, got)
	}
	if _, err := r.Prepare(Input{Payload: []byte("to=--all\nmemo=x\namount=1.00\n")}); err == nil {
		t.Error("a value became an option")
	}
}

func TestOutcomes(t *testing.T) {
	for script, want := range map[string]Outcome{
		"exit 0": Succeeded, "exit 3": Failed, "exit 28": Unknown, "exit 137": Unknown, "kill -9 $$": Unknown,
	} {
		r := scripted(t, script, "", "unknown_exits = [28]")
		if got := run(t, r, input(r)); got.Outcome != want {
			t.Errorf("%s: got %+v", script, got)
		}
	}
}

func TestTimeoutAndStopAreUnknown(t *testing.T) {
	r := scripted(t, "sleep 60 & wait", "", "timeout = '50ms'")
	if got := run(t, r, input(r)); got.Outcome != Unknown || !strings.Contains(got.Reason, "timeout") {
		t.Errorf("got %+v", got)
	}
	r = scripted(t, "sleep 60", "", "")
	job := must(r.Prepare(input(r)))
	defer job.Close()
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if err := job.Start(); err != nil || job.Wait(ctx).Outcome != Unknown {
		t.Errorf("got %v, %+v", err, job.Wait(ctx))
	}
}

func TestSecretsAreRedacted(t *testing.T) {
	r := scripted(t, fmt.Sprintf(`echo "key $TOKEN."; printf 'user:%%s' "$TOKEN" | base64 >&2
head -c %d /dev/zero; echo "$TOKEN"; head -c 1000000 /dev/zero`, MaxOutput-len(testSecret)-6-10), "", "secrets = ['TOKEN']")
	if err := r.Ready(nil); err == nil || !strings.Contains(err.Error(), "secret set TOKEN") {
		t.Errorf("got %v", err)
	}
	got := run(t, r, input(r))
	if !bytes.HasPrefix(got.Output, []byte("key [secret].\n")) || bytes.Contains(got.Output, []byte(testSecret[:4])) || len(got.Output) > MaxOutput+100 {
		t.Errorf("output is %d bytes: %q", len(got.Output), bytes.ReplaceAll(got.Output, []byte{0}, nil))
	}
	if encoded := base64.StdEncoding.EncodeToString([]byte("user:" + testSecret)); bytes.Contains(got.Errors, []byte(encoded[10:22])) || !bytes.Contains(got.Errors, []byte("[secret]")) {
		t.Errorf("errors are %q", got.Errors)
	}
}

func TestAChangedScriptIsRefused(t *testing.T) {
	r := scripted(t, "echo one", "", "")
	script := filepath.Join(filepath.Dir(r.Path), "run.sh")
	before := must(os.Stat(script))
	write(t, filepath.Dir(script), "run.sh", "echo two")
	if err := os.Chtimes(script, time.Time{}, before.ModTime()); err != nil {
		t.Fatal(err)
	}
	if _, err := r.Prepare(input(r)); err == nil || r.Ready(secret) == nil {
		t.Error("the changed script would run")
	}
	if must(LoadFile(r.Path)).Form.Hash() == r.Form.Hash() {
		t.Error("the route's hash does not cover its script")
	}
}

func TestBatchArrivesOnStandardInput(t *testing.T) {
	r := scripted(t, `cat; echo "$PULSE_QR_AMOUNT $PULSE_QR_CURRENCY"`, "", "currency = 'JPY'\nline = [{name = 'to'}, {name = 'sum', type = 'money'}]")
	got := run(t, r, input(r, payload.Arg{Name: "to", Value: "a", Line: 1}, payload.Arg{Name: "sum", Value: "5", Line: 1},
		payload.Arg{Name: "to", Value: "b c", Line: 2}, payload.Arg{Name: "sum", Value: "7", Line: 2}))
	if string(got.Output) != "a\t5\nb c\t7\n12 JPY\n" {
		t.Errorf("got %q", got.Output)
	}
}

func TestTheProgramGetsTheGatesCopy(t *testing.T) {
	r := scripted(t, `cat "$1" -; basename "$1"`, "'{doc}'", "stdin = 'doc'\nfield = [{name = 'doc', type = 'file', max = 5}]")
	spool := must(OpenSpool(filepath.Join(t.TempDir(), "spool")))
	var files Files
	for name, text := range map[string]string{"big": "123456", "../up": "1"} {
		if _, err := spool.Stage(&files, r.Form.Fields[0], name, strings.NewReader(text)); err == nil {
			t.Errorf("staged %s", name)
		}
	}
	in := input(r, must(spool.Stage(&files, r.Form.Fields[0], "-rf a.txt", strings.NewReader("12345"))))
	if _, err := r.Prepare(in); err == nil {
		t.Error("prepared without the file")
	}
	in.Files = files
	if got := run(t, r, in); string(got.Output) != "1234512345-rf a.txt\n" {
		t.Errorf("got %q %q", got.Output, got.Errors)
	}
	files.Close()
	if left := must(os.ReadDir(spool.dir)); len(left) > 0 {
		t.Errorf("left %v behind", left)
	}
}

func TestReconcile(t *testing.T) {
	r := scripted(t, "touch ran", "", `reconcile = ['sh', '-c', 'echo "$1"; exit "$2"', 'sh', '{idempotency_key}', '{code}']
field = [{name = 'code', type = 'integer'}]`)
	for code, want := range map[string]Outcome{"0": Succeeded, "10": Failed, "1": Unknown} {
		got := must(r.Reconcile(t.Context(), input(r, payload.Arg{Name: "code", Value: code})))
		if got.Outcome != want || string(got.Output) != "key-1\n" {
			t.Errorf("exit %s: got %+v", code, got)
		}
	}
	if isFile(filepath.Join(filepath.Dir(r.Path), "ran")) {
		t.Error("reconciling ran the act")
	}
}

func TestBuiltins(t *testing.T) {
	signer := must(ssh.NewSignerFromKey(ed25519.NewKeyFromSeed(make([]byte, 32))))
	routes, problems := Load(filepath.Join(t.TempDir(), "missing"), signer.PublicKey())
	if len(routes) != 3 || problems != nil {
		t.Fatal(routes, problems)
	}
	for _, r := range routes {
		must(payload.ParseForm(r.Form.Encode()))
	}
	pay, git, file := routes[0], routes[1], routes[2]
	if got := run(t, pay, input(pay, payload.Arg{Name: "to", Value: "José"}, payload.Arg{Name: "amount", Value: "5"})); !bytes.HasPrefix(got.Output, []byte("Simulated payment of 5.00 USD to José")) {
		t.Errorf("got %q", got.Output)
	}
	const commit = "tree 4b82\n\nA\\B\r\n"
	var files Files
	staged := must(must(OpenSpool(t.TempDir())).Stage(&files, file.Form.Fields[0], "f", strings.NewReader(commit)))
	for namespace, c := range map[string]struct {
		*Route
		payload.Arg
	}{"git": {git, payload.Arg{Name: "object", Value: commit}}, "file": {file, staged}} {
		in := input(c.Route, c.Arg)
		in.Signer, in.Files = signer, files
		signature := must(sshsig.Unarmor(run(t, c.Route, in).Output))
		if err := sshsig.Verify(strings.NewReader(commit), signature, signer.PublicKey(), sshsig.HashSHA256, namespace); err != nil {
			t.Errorf("%s: %v", namespace, err)
		}
	}
}
