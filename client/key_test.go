package client

import (
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
)

func TestKeyFile(t *testing.T) {
	path := filepath.Join(t.TempDir(), "new", "key")
	if _, err := LoadKey(path); err == nil || !strings.Contains(err.Error(), "pulse-qr-agent key") {
		t.Fatalf("got %v", err)
	}
	first, err := CreateKey(path)
	if err != nil {
		t.Fatal(err)
	}
	if again, err := CreateKey(path); err != nil || again.Public() != first.Public() {
		t.Fatalf("the key was replaced: %v", err)
	}
	if err := os.Chmod(path, 0o644); err != nil {
		t.Fatal(err)
	}
	if _, err := LoadKey(path); err == nil && runtime.GOOS != "windows" {
		t.Error("loaded a key that others can read")
	}
}
