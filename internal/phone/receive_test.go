package phone_test

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/pulse-qr/pulse-qr/internal/act/outcome"
	"github.com/pulse-qr/pulse-qr/internal/phone"
	"github.com/pulse-qr/pulse-qr/internal/sim/rig/rigtest"
	"github.com/pulse-qr/pulse-qr/internal/storage/statedir"
	"github.com/pulse-qr/pulse-qr/pulse"
)

func TestASmallStepBackWhileIdleDoesNotLeaveThePhoneAhead(t *testing.T) {
	b := rigtest.Plain(t)
	b.Advance(time.Minute)
	b.SetWorkstationClock(-time.Second)
	pending, approval := b.Held()
	b.Verdict(approval, pulse.Live)
	b.Ends(pending, outcome.Allow)
}

func TestThePhoneRefusesAWorkstationWhoseChainWentBack(t *testing.T) {
	b := rigtest.Plain(t)
	database := filepath.Join(b.Workstation.Dir(), statedir.Database)
	var snapshot []byte
	b.OK(b.Restart(func() (err error) {
		snapshot, err = os.ReadFile(database)
		return err
	}))
	b.Allowed("1")
	b.PhoneUntil("the receipt", func(p phone.View) bool { return p.Act.Outcome != "" })
	b.Phone.Dismiss()
	// Without its mark, the workstation cannot tell by itself.
	mark := filepath.Join(b.Workstation.Dir(), statedir.LogMark)
	b.OK(b.Restart(func() error { return errors.Join(os.WriteFile(database, snapshot, 0o600), os.Remove(mark)) }))
	b.Pay("1")
	b.PhoneUntil("the warning", func(p phone.View) bool {
		return strings.Contains(p.Workstations[0].Problem, "backwards")
	})

	// Growing the chain past the mark does not make it good again.
	for range 5 {
		b.Ask("no-such-route").Wait()
	}
	for range 60 {
		b.Step()
		if b.Phone.Views.Get().Act != nil {
			t.Fatal("the phone offered the act")
		}
	}
}

func TestAnOldPictureIsNotHeldAgainstTheWorkstation(t *testing.T) {
	b := rigtest.Plain(t)
	var pictures []string
	pending := b.Pay("1")
	for range 12 {
		b.Step()
		pictures = append(pictures, b.Workstation.Views.Get().Frame.Text)
	}
	b.OK(b.Approve())
	b.Ends(pending, outcome.Allow)
	b.OK(b.Restart(nil))
	b.Allowed("2")
	b.Phone.Dismiss()
	for _, text := range pictures {
		b.Phone.Receive(text)
	}
	if view := b.Phone.Views.Get(); view.Act != nil || view.Workstations[0].Problem != "" {
		t.Fatalf("%+v", view)
	}
	b.Allowed("3")
}

func TestAPictureFromBeforeAClockResetIsNotHeldAgainstTheWorkstation(t *testing.T) {
	b := rigtest.Plain(t)
	b.SetWorkstationClock(365 * 24 * time.Hour)
	b.OK(b.Workstation.Look(true))
	b.Advance(time.Minute)
	picture := b.Workstation.Views.Get().Frame.Text
	b.SetWorkstationClock(0)
	b.OK(b.Workstation.ResetClock())
	b.OK(b.Workstation.Propose("", "pay"))
	b.OK(b.Grant(nil))
	b.Phone.Receive(picture)
	view := b.Phone.Views.Get()
	if !strings.Contains(view.Notice, "old picture") || view.Workstations[0].Problem != "" {
		t.Fatalf("%+v", view)
	}
	b.Allowed("1")
}
