package rig_test

import (
	"bytes"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/pulse-qr/pulse-qr/internal/act/outcome"
	"github.com/pulse-qr/pulse-qr/internal/phone"
	"github.com/pulse-qr/pulse-qr/internal/storage/statedir"
	"github.com/pulse-qr/pulse-qr/internal/workstation"
	"github.com/pulse-qr/pulse-qr/pulse"
)

func TestAClockSetBackRefusesUntilItCatchesUp(t *testing.T) {
	b := plain(t)
	pending, _ := b.held()
	b.SetWorkstationClock(-time.Minute)
	b.ends(pending, outcome.Error)
	b.refused(b.pay("1"), outcome.Error, "clock")
	b.Advance(time.Minute)
	b.Phone.Dismiss()
	b.allowed("1")
}

func TestASmallStepBackWhileIdleDoesNotLeaveThePhoneAhead(t *testing.T) {
	b := plain(t)
	b.Advance(time.Minute)
	b.SetWorkstationClock(-time.Second)
	pending, approval := b.held()
	b.verdict(approval, pulse.Live)
	b.ends(pending, outcome.Allow)
}

func TestAClockOnceYearsAheadIsResetAtTheCostOfEveryTicket(t *testing.T) {
	b := plain(t)
	b.SetWorkstationClock(3 * 365 * 24 * time.Hour)
	b.refused(b.pay("1"), outcome.Expired, "deadline")
	b.ok(b.Workstation.Look(true))
	for range 30 {
		b.Step()
	}
	b.SetWorkstationClock(0)
	b.ok(b.Restart(nil))
	if !b.Workstation.Views.Get().WrongClock {
		t.Fatal("the rollback went unnoticed")
	}
	b.ok(b.Workstation.ResetClock())
	b.refused(b.pay("1"), outcome.Refused, "no ticket")
	b.ok(b.Workstation.Propose(""))
	b.ok(b.Grant(nil))
	b.allowed("1")
}

func TestThePhoneRefusesAWorkstationWhoseChainWentBack(t *testing.T) {
	b := plain(t)
	database := filepath.Join(b.Workstation.Dir(), statedir.Database)
	var snapshot []byte
	b.ok(b.Restart(func() (err error) {
		snapshot, err = os.ReadFile(database)
		return err
	}))
	b.allowed("1")
	b.phoneUntil("the receipt", func(p phone.View) bool { return p.Act.Outcome != "" })
	b.Phone.Dismiss()
	b.ok(b.Restart(func() error { return os.WriteFile(database, snapshot, 0o600) }))
	b.pay("1")
	b.phoneUntil("the warning", func(p phone.View) bool { return strings.Contains(p.Workstations[0].Problem, "backwards") })

	// Growing the chain past the mark does not make it good again.
	for range 5 {
		b.Ask("no-such-route").Wait()
	}
	for range 60 {
		if b.Step(); b.Phone.Views.Get().Act != nil {
			t.Fatal("the phone offered the act")
		}
	}
}

func TestAnOldPictureIsNotHeldAgainstTheWorkstation(t *testing.T) {
	b := plain(t)
	var pictures []string
	pending := b.pay("1")
	for range 12 {
		b.Step()
		pictures = append(pictures, b.Workstation.Views.Get().Frame.Text)
	}
	b.ok(b.Approve())
	b.ends(pending, outcome.Allow)
	b.ok(b.Restart(nil))
	b.allowed("2")
	b.Phone.Dismiss()
	for _, text := range pictures {
		b.Phone.Receive(text)
	}
	if view := b.Phone.Views.Get(); view.Act != nil || view.Workstations[0].Problem != "" {
		t.Fatalf("%+v", view)
	}
	b.allowed("3")
}

func TestRestoringInTheAppEndsTicketsAndUnpairs(t *testing.T) {
	b := plain(t)
	var backup bytes.Buffer
	b.ok(b.Workstation.Backup(&backup, b.RecoveryKey))
	b.allowed("1")
	if b.Workstation.Restore(bytes.NewReader(backup.Bytes()), b.RecoveryKey) == nil {
		t.Fatal("restored under an unlocked gate")
	}
	b.ok(b.Workstation.Lock())
	b.ok(b.Workstation.Restore(&backup, b.RecoveryKey))
	if view := b.Workstation.Views.Get(); view.Phase != workstation.Unpaired || view.Delegates[0].Lease != nil {
		t.Fatalf("%+v", view)
	}
	b.Phone.Dismiss()
	b.ok(b.Pair())
	b.ok(b.Grant(nil))
	b.allowed("1")
}
