//go:build interop && linux

// Package providers runs the built commands against a real SMTP server, PostgreSQL
// and an MCP server, all on loopback. Run it with `make test-providers`.
package providers

import (
	"os"
	"os/exec"
	"strings"
	"testing"

	. "github.com/pulse-qr/pulse-qr/internal/workstation/route/routetest"
	"github.com/pulse-qr/pulse-qr/test/apps"
)

var bin string

func TestMain(m *testing.M) { apps.Main(m, &bin) }

// The documented exit codes of request.
const (
	exitFailed  = 10
	exitUnknown = 11
	exitRefused = 26
	exitError   = 31
)

type desk struct {
	*apps.Desk
	t *testing.T
}

// newDesk is paired, and can reach loopback. It has a certificate for 127.0.0.1 in cert.pem.
func newDesk(t *testing.T) desk {
	t.Parallel()
	d := desk{apps.NewDesk(t, bin), t}
	d.Isolated = false
	d.StartAgent()
	d.StartPhone()
	d.Pair()
	d.Must("same-user", "allow")
	mustRun(t, "openssl", "req", "-x509", "-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:P-256", "-nodes",
		"-subj", "/CN=test", "-addext", "subjectAltName=IP:127.0.0.1",
		"-keyout", d.Path("key.pem"), "-out", d.Path("cert.pem"))
	return d
}

func mustRun(t *testing.T, words ...string) string {
	t.Helper()
	output, err := exec.Command(words[0], words[1:]...).CombinedOutput()
	if err != nil {
		t.Fatalf("%q: %v\n%s", words, err, output)
	}
	return strings.TrimSpace(string(output))
}

func (d desk) setSecret(name string) {
	set := d.Start("secret", "set", name)
	set.Type(Token)
	set.Input.Close()
	set.Exits(0)
}

// fromTemplate writes a route as an operator would, with each old text replaced by the next.
func (d desk) fromTemplate(name, template string, oldNew ...string) {
	d.Must("route", "new", name, "--template", template)
	text := Must(os.ReadFile(d.Path("workstation", "routes", name+".toml")))
	oldNew = append(oldNew, `# ca = "authority.pem"`, "ca = '"+d.Path("cert.pem")+"'")
	d.WriteRoute(name, strings.NewReplacer(oldNew...).Replace(string(text)))
}

// approved makes a request, approves it once the phone shows a text, and returns what it printed.
func (d desk) approved(shown string, code int, args ...string) string {
	d.t.Helper()
	request := d.Start(append([]string{"request"}, args...)...)
	d.approve(shown)
	return request.Exits(code)
}

func (d desk) approve(shown string) {
	d.t.Helper()
	d.Answer(shown, "approve")
	d.Phone.Says("Receipt from")
	d.Dismiss()
}

func expect(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("no %q in:\n%.3000s", part, text)
		}
	}
}
