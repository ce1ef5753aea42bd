//go:build unix

package statedir

import (
	"os"
	"path/filepath"
	"testing"
)

func TestOnlyAnEmptyOrOwnFolderIsClosedToOthers(t *testing.T) {
	for holds, want := range map[string]os.FileMode{"": 0o700, Keys: 0o700, "someone's file": 0o755} {
		dir := t.TempDir()
		if err := os.Chmod(dir, 0o755); err != nil {
			t.Fatal(err)
		}
		if holds != "" {
			if err := os.WriteFile(filepath.Join(dir, holds), nil, 0o600); err != nil {
				t.Fatal(err)
			}
		}
		folder, err := Lock(dir)
		if err == nil {
			folder.Close()
		}
		if info, _ := os.Stat(dir); info.Mode().Perm() != want || (err == nil) != (want == 0o700) {
			t.Errorf("holding %q: mode %v, %v", holds, info.Mode(), err)
		}
	}
}
