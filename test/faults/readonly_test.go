//go:build linux

package faults

import (
	"bytes"
	"os"
	"path/filepath"
	"syscall"
	"testing"

	"github.com/pulse-qr/pulse-qr/internal/storage/statedir"
	"github.com/pulse-qr/pulse-qr/internal/workstation/backup"
	"github.com/pulse-qr/pulse-qr/internal/workstation/integrity"
)

func TestABackupIsWholeFromAFullOrReadOnlyDisk(t *testing.T) {
	if !withOwnMounts(t) {
		return
	}
	disk := t.TempDir()
	check(syscall.Mount("tmpfs", disk, "tmpfs", 0, "size=16m,mode=700"))
	t.Cleanup(func() { check(syscall.Unmount(disk, syscall.MNT_DETACH)) })
	s := newSite(t, siteOptions{})
	s.mustAllow("1")
	copyTo := func(name string) error { return os.CopyFS(filepath.Join(disk, name), os.DirFS(s.Workstation.Dir())) }
	entries := s.Workstation.Views.Get().Last.Receipt.Sequence
	check(copyTo("killed"))
	check(os.Remove(filepath.Join(disk, "killed", statedir.Database+"-shm")))
	check(s.Restart(func() error { return copyTo("closed") }))

	backUpBoth := func() {
		for _, name := range []string{"killed", "closed"} {
			var file bytes.Buffer
			check(backup.Write(filepath.Join(disk, name), &file, s.RecoveryKey))
			restored := t.TempDir()
			check(backup.Restore(restored, &file, s.RecoveryKey))
			checked := must(integrity.CheckFolder(restored, nil))
			check(checked.Close())
			if checked.Entries != entries {
				t.Errorf("%s: %d entries of %d", name, checked.Entries, entries)
			}
		}
	}
	check(syscall.Mount("", disk, "", syscall.MS_REMOUNT|syscall.MS_RDONLY, ""))
	backUpBoth()
	check(syscall.Mount("", disk, "", syscall.MS_REMOUNT, ""))
	if os.WriteFile(filepath.Join(disk, "filler"), make([]byte, 16<<20), 0o600) == nil {
		t.Fatal("the disk did not fill")
	}
	backUpBoth()
}
