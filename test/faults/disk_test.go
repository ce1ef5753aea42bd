//go:build linux

package faults

import (
	"database/sql"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/pulse-qr/pulse-qr/internal/act/outcome"
	"github.com/pulse-qr/pulse-qr/internal/phone"
	"github.com/pulse-qr/pulse-qr/internal/storage/statedir"
	"github.com/pulse-qr/pulse-qr/internal/workstation"
	"github.com/pulse-qr/pulse-qr/internal/workstation/integrity"
	"github.com/pulse-qr/pulse-qr/pulse"
)

// try has the owner approve an act if it comes up, for two seconds at most, and returns what the delegate is told.
func (s *site) try(id string) outcome.Outcome {
	pending := s.ask(id)
	for range 60 {
		if s.Workstation.Views.Get().Stage == "" {
			break
		}
		if act := s.Phone.Views.Get().Act; act != nil && act.Act.Values[0].Text == id {
			_ = s.ReadAndApprove(act.ID)
		} else if act != nil {
			s.Phone.Dismiss()
		}
		s.Step()
	}
	if s.Workstation.Views.Get().Running == 0 {
		pending.Withdraw()
	}
	ended := pending.Wait().Outcome
	s.checkOutcome(id, ended, s.effects()[id])
	return ended
}

// checkRecovery is for after a fault has passed: the act is accounted for, is not run again, and the next one works.
func (s *site) checkRecovery(id string) {
	s.t.Helper()
	s.Advance(time.Minute)
	reply, err := s.Workstation.Result(s.Delegate.Public(), id)
	if err != nil && !errors.Is(err, workstation.ErrNoSuchRequest) {
		s.t.Fatal(err)
	}
	s.checkOutcome(id, reply.Outcome, s.effects()[id])
	s.try(id)
	s.Advance(time.Minute)
	s.Phone.Dismiss()
	s.mustAllow(id + "-next")
	if s.uses() < int64(len(s.effects())) {
		s.t.Fatalf("%d acts ran, and %d were charged", len(s.effects()), s.uses())
	}
}

// addFuse makes SQLite itself refuse writes once a number of rows have been written.
func addFuse(db *sql.DB) (allow func(rows int)) {
	must(db.Exec("CREATE TABLE fuse (rows INTEGER); INSERT INTO fuse VALUES (1e9)"))
	writes := []string{
		"INSERT ON documents", "INSERT ON receipts", "INSERT ON requests", "UPDATE ON requests", "INSERT ON decisions",
	}
	for i, write := range writes {
		must(db.Exec(fmt.Sprintf(`CREATE TRIGGER fuse%d BEFORE %s BEGIN
			SELECT RAISE(ABORT, 'injected write error') FROM fuse WHERE rows = 0;
			UPDATE fuse SET rows = rows - 1; END`, i, write)))
	}
	return func(rows int) { must(db.Exec("UPDATE fuse SET rows = ?", rows)) }
}

func TestWritesFailFromEveryRowOfAnActOn(t *testing.T) {
	t.Parallel()
	for _, app := range []string{"workstation", "phone"} {
		for _, restart := range size([]bool{app == "workstation"}, []bool{false, true}) {
			s := newSite(t, siteOptions{})
			db := s.beside(app)
			allow := addFuse(db)
			// Stop once more rows are left on the fuse than any one write takes: then no write has failed.
			for rows, left := 0, int64(0); left < 6; rows += size(2, 1) {
				id := fmt.Sprint(rows)
				allow(rows)
				s.try(id)
				left = number(db, "SELECT rows FROM fuse")
				allow(1e9)
				if restart {
					check(s.Restart(nil))
				}
				s.checkRecovery(id)
				count("failed writes in the apps", 1)
			}
		}
	}
}

func TestARevokeIsNotAcknowledgedWhileWritesFail(t *testing.T) {
	t.Parallel()
	s := newSite(t, siteOptions{})
	db := s.beside("workstation")
	// Only a ticket's own record fails, so hears still reach the phone.
	must(db.Exec("CREATE TRIGGER broken BEFORE INSERT ON documents WHEN new.key LIKE 'gate/ticket/%' " +
		"BEGIN SELECT RAISE(ABORT, 'injected write error'); END"))
	check(s.Phone.Revoke(s.Phone.Views.Get().Workstations[0].Tickets[0].Hash))
	for range 30 {
		s.Step()
		if s.Phone.Views.Get().Revoke.Acknowledged {
			t.Fatal("the phone says that a revoke is stored, and it is not")
		}
	}
	must(db.Exec("DROP TRIGGER broken"))
	check(s.Until("the acknowledgement", func(_ workstation.View, p phone.View) bool { return p.Revoke.Acknowledged }))
	check(s.Restart(nil))
	if ended := s.try("1"); ended != outcome.Revoked {
		t.Fatalf("after a restart: %s", ended)
	}
	count("failed writes in the apps", 1)
}

func TestADamagedDatabaseAllowsNothing(t *testing.T) {
	t.Parallel()
	truncate := func(share float64) func(string) error {
		return func(path string) error { return os.Truncate(path, int64(float64(must(os.Stat(path)).Size())*share)) }
	}
	for name, damage := range map[string]func(path string) error{
		"missing":            os.Remove,
		"empty":              truncate(0),
		"cut to a hundredth": truncate(0.01),
		"cut to half":        truncate(0.5),
		"without the gate's state, or its marker": func(path string) error {
			db := must(sql.Open("sqlite", path))
			must(db.Exec("DELETE FROM documents WHERE key LIKE 'gate%'"))
			return errors.Join(db.Close(), os.Remove(filepath.Join(filepath.Dir(path), "gate-initialised")))
		},
	} {
		t.Run(name, func(t *testing.T) {
			s := newSite(t, siteOptions{})
			s.mustAllow("1")
			err := s.Restart(func() error { check(damage(s.database("workstation"))); return nil })
			if err == nil || s.try("2") == outcome.Allow {
				t.Fatalf("the workstation carried on: %v", err)
			}
			count("damaged databases", 1)
		})
	}
}

// A gate cannot tell that its whole folder was put back. A phone that sees the shorter log can, and then signs nothing.
func TestARestoredDatabaseAllowsNothing(t *testing.T) {
	t.Parallel()
	s := newSite(t, siteOptions{})
	var copied []byte
	check(s.Restart(func() (err error) { copied, err = os.ReadFile(s.database("workstation")); return err }))
	pending := s.ask("1")
	check(s.Approve())
	approval := s.Phone.Views.Get().Frame.Text
	must(s.Finish(pending))
	s.mustAllow("2")
	s.Step()

	err := s.Restart(func() error { return os.WriteFile(s.database("workstation"), copied, 0o600) })
	if !errors.Is(err, integrity.ErrDamaged) {
		t.Fatalf("with only the database put back: %v", err)
	}
	check(s.Restart(func() error { return os.Remove(filepath.Join(s.Workstation.Dir(), statedir.LogMark)) }))
	pending = s.ask("1")
	if verdict := s.Workstation.Receive(approval); verdict.State == pulse.Live {
		t.Fatal("an approval was used twice")
	}
	pending.Withdraw()
	pending.Wait()
	// The phone goes on refusing once the restored log has outgrown the one that it saw.
	for i := range 5 {
		s.Advance(time.Minute)
		if s.try(fmt.Sprint("after-", i)) == outcome.Allow {
			t.Fatal("the phone signed for a workstation whose history had gone backwards")
		}
	}
	count("damaged databases", 1)
}

// TestAFullOrReadOnlyDisk runs itself again with mounts of its own, and puts both apps on a small tmpfs there.
func TestAFullOrReadOnlyDisk(t *testing.T) {
	if !withOwnMounts(t) {
		count("full or read-only disks", 2)
		return
	}
	dir := t.TempDir()
	check(syscall.Mount("tmpfs", dir, "tmpfs", 0, "size=16m,mode=700"))
	t.Cleanup(func() { check(syscall.Unmount(dir, syscall.MNT_DETACH)) })
	s := newSite(t, siteOptions{dir: dir})

	filler := filepath.Join(dir, "filler")
	if err := os.WriteFile(filler, make([]byte, 16<<20), 0o600); !errors.Is(err, syscall.ENOSPC) {
		t.Fatalf("the disk did not fill: %v", err)
	}
	if ended := s.try("full"); ended != outcome.Error {
		t.Fatalf("on a full disk: %s", ended)
	}
	check(os.Remove(filler))
	s.checkRecovery("full")

	check(s.Phone.Close())
	err := s.Restart(func() error { return syscall.Mount("", dir, "", syscall.MS_REMOUNT|syscall.MS_RDONLY, "") })
	if err == nil || !strings.Contains(err.Error(), s.database("workstation")) {
		t.Fatalf("on a read-only disk: %v", err)
	}
}

// withOwnMounts reports whether the test may mount. If not, it has run the test again in a process that may.
func withOwnMounts(t *testing.T) bool {
	if isRerun() {
		return true
	}
	t.Parallel()
	mount := exec.Command("unshare", "--map-root-user", "--mount", "mount", "-t", "tmpfs", "tmpfs", t.TempDir())
	if mount.Run() != nil {
		t.Skip("this system gives no user namespace in which to mount a tmpfs")
	}
	rerun(t, "unshare", "--map-root-user", "--mount")
	return false
}
