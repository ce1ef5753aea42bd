package workstation_test

import (
	"io"
	"strings"
	"testing"

	"github.com/pulse-qr/pulse-qr/internal/sim/rig/rigtest"
	"github.com/pulse-qr/pulse-qr/internal/workstation"
)

func TestTheOperatorsStepsAreLogged(t *testing.T) {
	b := rigtest.Plain(t)
	w := b.Workstation
	for _, step := range []func() error{w.Stop, w.Stop, w.Resume, w.Resume, w.Lock} {
		b.OK(step())
	}
	for range 20 {
		if w.Unlock("wrong") == nil {
			t.Fatal("unlocked")
		}
	}
	b.OK(w.Backup(io.Discard, b.RecoveryKey))
	b.OK(w.ChangePassphrase(b.RecoveryKey, storedPassphrase))
	if w.Views.Get().Phase != workstation.Locked {
		t.Error("logging unlocked the workstation")
	}
	b.OK(w.Unlock(b.RecoveryKey))

	records, err := w.History(3, 100)
	b.OK(err)
	var events []string
	for _, r := range records {
		events = append(events, r.Receipt.Outcome)
	}
	const want = "GATE-STOPPED GATE-RESUMED GATE-LOCKED UNLOCK-FAILED BACKED-UP PASSPHRASE-CHANGED GATE-UNLOCKED"
	if got := strings.Join(events, " "); got != want || !strings.Contains(records[3].Entry.Reason, "20 times") {
		t.Errorf("%s: %+v", got, records)
	}
	verifies(b, 0)
}
