package rigtest

import (
	"testing"

	"github.com/pulse-qr/pulse-qr/internal/workstation/audit"
)

func TestALengthenedLogStillUnlocks(t *testing.T) {
	b := Plain(t)
	b.Allowed("1")
	b.OK(b.Restart(func() error {
		return LengthenLog(b.Workstation.Dir(), b.RecoveryKey, 300, func(int64, *audit.Record) {})
	}))
	if last := b.Workstation.Views.Get().Last.Receipt; last.Sequence != 301 {
		t.Errorf("the unlock is entry %d", last.Sequence)
	}
}
