//go:build unix

package catalog_test

import (
	"bytes"
	"crypto/ed25519"
	"path/filepath"
	"strings"
	"testing"

	"github.com/hiddeco/sshsig"
	"golang.org/x/crypto/ssh"

	"github.com/pulse-qr/pulse-qr/internal/act/payload"
	"github.com/pulse-qr/pulse-qr/internal/workstation/route"
	"github.com/pulse-qr/pulse-qr/internal/workstation/route/catalog"
	. "github.com/pulse-qr/pulse-qr/internal/workstation/route/routetest"
)

func TestBuiltins(t *testing.T) {
	signer := Must(ssh.NewSignerFromKey(ed25519.NewKeyFromSeed(make([]byte, 32))))
	routes, problems := catalog.New(filepath.Join(t.TempDir(), "missing"), signer.PublicKey()).All()
	if len(routes) != 4 || problems != nil {
		t.Fatal(routes, problems)
	}
	for _, r := range routes {
		Must(payload.ParseForm(r.Form.Encode()))
	}
	pay, git, file := routes[0], routes[1], routes[2]
	got := Run(t, pay, InputFor(pay, payload.Arg{Name: "to", Value: "José"}, payload.Arg{Name: "amount", Value: "5"}))
	if !bytes.HasPrefix(got.Output, []byte("Simulated payment of 5.00 USD to José")) {
		t.Errorf("got %q", got.Output)
	}
	const commit = "tree 4b82\n\nA\\B\r\n"
	var files route.Files
	spool := Must(route.OpenSpool(t.TempDir()))
	staged := Must(spool.Stage(&files, file.Form.Fields[0], "f", strings.NewReader(commit)))
	for namespace, c := range map[string]struct {
		*route.Route
		payload.Arg
	}{"git": {git, payload.Arg{Name: "object", Value: commit}}, "file": {file, staged}} {
		in := InputFor(c.Route, c.Arg)
		in.Signer, in.Files = signer, files
		signature := Must(sshsig.Unarmor(Run(t, c.Route, in).Output))
		err := sshsig.Verify(strings.NewReader(commit), signature, signer.PublicKey(), sshsig.HashSHA256, namespace)
		if err != nil {
			t.Errorf("%s: %v", namespace, err)
		}
	}
}
