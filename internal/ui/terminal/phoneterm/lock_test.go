package phoneterm

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/pulse-qr/pulse-qr/internal/phone"
	"github.com/pulse-qr/pulse-qr/internal/phone/diskstore"
	"github.com/pulse-qr/pulse-qr/internal/ui/terminal"
)

func TestALockedTerminalReadsItsPassphraseFileAnew(t *testing.T) {
	const passphrase = "four words for tests"
	p, err := diskstore.OpenPhone(t.TempDir(), phone.Config{})
	if err != nil {
		t.Fatal(err)
	}
	defer p.Close()
	if err := p.SetUp(t.Context(), passphrase); err != nil {
		t.Fatal(err)
	}
	file := filepath.Join(t.TempDir(), "passphrase")
	s := &phoneScreen{Phone: p, ctx: t.Context(), keys: &terminal.Passphrases{PassphraseFile: file}}
	if s.lock([]string{"soon"}) == nil || s.lock([]string{"15"}) != nil || s.lock(nil) != nil {
		t.Fatal("lock takes minutes, or nothing")
	}
	if err := s.unlock(""); err == nil || !isLocked(p.Views.Get()) {
		t.Fatalf("with the file taken away: %v", err)
	}
	if err := os.WriteFile(file, []byte(passphrase+"\r\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	if err := s.unlock(""); err != nil || p.Views.Get().LockMinutes != 15 {
		t.Fatalf("with the file back: %v, %+v", err, p.Views.Get())
	}
}
