package desktop

import (
	"os"
	"strings"
	"testing"

	"github.com/pulse-qr/pulse-qr/internal/platform/desktop/desktoptest"
)

func TestOneNotificationIsUpAndGoesWithItsRequest(t *testing.T) {
	session := desktoptest.Start(t)
	t.Setenv("DBUS_SESSION_BUS_ADDRESS", session.Address)
	Notify("A request", func(yield func(string) bool) {
		for _, text := range []string{"first", "second", "", "third"} {
			yield(text)
			if up := strings.Join(session.Notifications(), "+"); up != text {
				t.Errorf("after %q, these are up: %q", text, up)
			}
		}
	}, nil)
	if up := session.Notifications(); len(up) > 0 {
		t.Errorf("%q outlives the app", up)
	}
}

func TestATrayIsFoundOnlyIfThereIsOne(t *testing.T) {
	session := desktoptest.Start(t)
	t.Setenv("DBUS_SESSION_BUS_ADDRESS", session.Address)
	if HasTray() {
		t.Error("found a tray in a bare session")
	}
	session.AddTray()
	if !HasTray() {
		t.Error("missed the tray")
	}
}

func TestStartAtLogin(t *testing.T) {
	t.Setenv("XDG_CONFIG_HOME", t.TempDir())
	if err := StartAtLogin([]string{"/my apps/gate", "--state", `/100% "$x"`}); err != nil || !StartsAtLogin() {
		t.Fatal("not in force:", err)
	}
	path, _ := loginFile()
	text, _ := os.ReadFile(path)
	if !strings.Contains(string(text), `Exec="/my apps/gate" "--state" "/100%% \\"\\$x\\""`+"\n") {
		t.Errorf("got %s", text)
	}
	for range 2 {
		if err := StartAtLogin(nil); err != nil || StartsAtLogin() {
			t.Fatal("still in force:", err)
		}
	}
}
