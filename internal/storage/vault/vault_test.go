package vault

import (
	"bytes"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestPassphraseAndRecoveryKey(t *testing.T) {
	path := filepath.Join(t.TempDir(), "keys.json")
	v, recoveryKey, err := Create(path, "caf\u00e9 horse staple", map[string][]byte{"key": []byte("private bytes")})
	if err != nil {
		t.Fatal(err)
	}
	opens := func(secret string) error {
		opened, err := Open(path, secret)
		if err == nil {
			if got, _ := opened.Get("key"); string(got) != "private bytes" {
				t.Fatalf("opened to %q", got)
			}
		}
		return err
	}
	if err := opens("cafe\u0301 horse staple\r\n"); err != nil {
		t.Error("the passphrase from another keyboard:", err)
	}
	if err := v.SetPassphrase("short"); err == nil {
		t.Error("took a short passphrase")
	}
	if err := v.SetPassphrase("another passphrase"); err != nil {
		t.Fatal(err)
	}
	if err := opens("caf\u00e9 horse staple"); !errors.Is(err, ErrWrongSecret) {
		t.Error("the old passphrase:", err)
	}
	if err := opens(strings.NewReplacer(" ", "-", "0", "o").Replace(strings.ToLower(recoveryKey))); err != nil {
		t.Error("the recovery key as copied by hand:", err)
	}
	text, _ := os.ReadFile(path)
	info, _ := os.Stat(path)
	if bytes.Contains(text, []byte("private")) || info.Mode().Perm() != 0o600 {
		t.Errorf("mode %v, text %s", info.Mode(), text)
	}
}

func TestWithoutAPassphraseNothingElseOpensIt(t *testing.T) {
	path := filepath.Join(t.TempDir(), "keys.json")
	if _, _, err := Create(path, "", map[string][]byte{}); err != nil {
		t.Fatal(err)
	}
	for _, secret := range []string{"", "anything at all", strings.Repeat("0", 30)} {
		if _, err := Open(path, secret); !errors.Is(err, ErrWrongSecret) {
			t.Errorf("%q: %v", secret, err)
		}
	}
}
