package workstation_test

import (
	"bytes"
	"testing"
	"time"

	"github.com/pulse-qr/pulse-qr/internal/act/outcome"
	"github.com/pulse-qr/pulse-qr/internal/sim/rig/rigtest"
	"github.com/pulse-qr/pulse-qr/internal/workstation"
)

func TestAClockSetBackRefusesUntilItCatchesUp(t *testing.T) {
	b := rigtest.Plain(t)
	pending, _ := b.Held()
	b.SetWorkstationClock(-time.Minute)
	b.Ends(pending, outcome.Error)
	b.Refused(b.Pay("1"), outcome.Error, "clock")
	b.Advance(time.Minute)
	b.Phone.Dismiss()
	b.Allowed("1")
}

func TestAClockOnceYearsAheadIsResetAtTheCostOfEveryTicket(t *testing.T) {
	b := rigtest.Plain(t)
	b.SetWorkstationClock(3 * 365 * 24 * time.Hour)
	b.Refused(b.Pay("1"), outcome.Expired, "deadline")
	b.OK(b.Workstation.Look(true))
	for range 30 {
		b.Step()
	}
	b.SetWorkstationClock(0)
	b.OK(b.Restart(nil))
	if !b.Workstation.Views.Get().WrongClock {
		t.Fatal("the rollback went unnoticed")
	}
	b.OK(b.Workstation.ResetClock())
	b.Refused(b.Pay("1"), outcome.Refused, "no ticket")
	b.OK(b.Workstation.Propose(""))
	b.OK(b.Grant(nil))
	b.Allowed("1")
}

func TestRestoringInTheAppEndsTicketsAndUnpairs(t *testing.T) {
	b := rigtest.Plain(t)
	var backup bytes.Buffer
	b.OK(b.Workstation.Backup(&backup, b.RecoveryKey))
	b.Allowed("1")
	if b.Workstation.Restore(bytes.NewReader(backup.Bytes()), b.RecoveryKey) == nil {
		t.Fatal("restored under an unlocked gate")
	}
	b.OK(b.Workstation.Lock())
	b.OK(b.Workstation.Restore(&backup, b.RecoveryKey))
	if view := b.Workstation.Views.Get(); view.Phase != workstation.Unpaired || view.Delegates[0].Lease != nil {
		t.Fatalf("%+v", view)
	}
	b.Phone.Dismiss()
	b.OK(b.Pair())
	b.OK(b.Grant(nil))
	b.Allowed("1")
}
