//go:build linux

package workstationui

import (
	"sync"
	"testing"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/test"

	"github.com/pulse-qr/pulse-qr/internal/platform/desktop"
	"github.com/pulse-qr/pulse-qr/internal/platform/desktop/desktoptest"
	"github.com/pulse-qr/pulse-qr/internal/ui/widgets/widgetstest"
)

func TestANotificationClosesWithItsRequest(t *testing.T) {
	d, session := ready(t), desktoptest.Start(t)
	t.Setenv("DBUS_SESSION_BUS_ADDRESS", session.Address)
	t.Setenv("XDG_CONFIG_HOME", t.TempDir())
	d.Window = windowOn(t, d.rig.Workstation, Options{Resident: true, notifying: new(sync.WaitGroup)})
	d.rig.Ask("pay", "to=Bo", "amount=1")
	d.Until("a notification", func() bool { return len(session.Notifications()) == 1 })
	d.ok(d.rig.Workstation.Stop())
	d.Until("it to close", func() bool { return len(session.Notifications()) == 0 })

	d.Shortcut(fyne.Key6)
	test.Tap(widgetstest.All[*check](d.Content())[0])
	if !desktop.StartsAtLogin() {
		t.Error("ticking the box does not start it at login")
	}
}
