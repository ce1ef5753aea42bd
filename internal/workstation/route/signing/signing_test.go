package signing

import (
	"crypto/ed25519"
	"fmt"
	"testing"

	"golang.org/x/crypto/ssh"

	. "github.com/pulse-qr/pulse-qr/internal/workstation/route/routetest"
)

// Stored tickets name these hashes, which are those of release 0.1.
func TestTheRoutesKeepTheirHashes(t *testing.T) {
	signer := Must(ssh.NewSignerFromKey(ed25519.NewKeyFromSeed(make([]byte, ed25519.SeedSize))))
	got := map[string]string{}
	for _, r := range Routes(signer.PublicKey()) {
		got[r.Form.Route] = fmt.Sprintf("%x", r.Form.Hash())
	}
	for name, want := range map[string]string{
		GitName:  "1ef418c843a8fcd868d0be3a162d321e2b13094a68bd4d2817ff1a619a9f7d27",
		FileName: "756710a569dcc0a173817794795bdb213638505b88101cae4e4d96035529a9fe",
	} {
		if got[name] != want {
			t.Errorf("%s has the hash %s", name, got[name])
		}
	}
}
