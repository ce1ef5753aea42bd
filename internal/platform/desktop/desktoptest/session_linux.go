// Package desktoptest is a real session bus of a test's own, with stand-ins for a desktop's services on it.
package desktoptest

import (
	"fmt"
	"maps"
	"os/exec"
	"slices"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/godbus/dbus/v5"
	"github.com/godbus/dbus/v5/prop"
)

// Session is the bus, with a notification server.
type Session struct {
	// Address is for DBUS_SESSION_BUS_ADDRESS.
	Address string
	// HasIcon says that an app has put an icon in the tray.
	HasIcon atomic.Bool

	t      testing.TB
	bus    *dbus.Conn
	mu     sync.Mutex
	lastID uint32
	open   map[uint32]string
}

// Start runs a session until the test ends. It skips the test if dbus-daemon is not installed.
func Start(t testing.TB) *Session {
	if _, err := exec.LookPath("dbus-daemon"); err != nil {
		t.Skip(err)
	}
	s := &Session{t: t, open: map[uint32]string{}}
	daemon := exec.CommandContext(t.Context(), "dbus-daemon", "--session", "--nofork", "--print-address")
	printed, err := daemon.StdoutPipe()
	s.must(err)
	s.must(daemon.Start())
	t.Cleanup(func() { _ = daemon.Wait() })
	_, err = fmt.Fscanln(printed, &s.Address)
	s.must(err)
	s.bus, err = dbus.Connect(s.Address)
	s.must(err)
	t.Cleanup(func() { s.bus.Close() })
	s.serve("org.freedesktop.Notifications", "/org/freedesktop/Notifications",
		map[string]any{"Notify": s.notify, "CloseNotification": s.withdraw})
	return s
}

func (s *Session) must(err error) {
	s.t.Helper()
	if err != nil {
		s.t.Fatal(err)
	}
}

func (s *Session) serve(name string, path dbus.ObjectPath, methods map[string]any) {
	s.must(s.bus.ExportMethodTable(methods, path, name))
	_, err := s.bus.RequestName(name, dbus.NameFlagDoNotQueue)
	s.must(err)
}

// AddTray gives the session a tray.
func (s *Session) AddTray() {
	const name, path = "org.kde.StatusNotifierWatcher", "/StatusNotifierWatcher"
	_, err := prop.Export(s.bus, path, prop.Map{name: {"IsStatusNotifierHostRegistered": {Value: true}}})
	s.must(err)
	s.serve(name, path, map[string]any{"RegisterStatusNotifierItem": func(string) *dbus.Error {
		s.HasIcon.Store(true)
		return nil
	}})
}

func (s *Session) notify(
	_ string, id uint32, _, _, text string, _ []string, _ map[string]dbus.Variant, _ int32,
) (uint32, *dbus.Error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if id == 0 {
		s.lastID++
		id = s.lastID
	}
	s.open[id] = text
	return id, nil
}

func (s *Session) withdraw(id uint32) *dbus.Error {
	s.mu.Lock()
	defer s.mu.Unlock()
	delete(s.open, id)
	return nil
}

// Notifications returns the texts of those that are up.
func (s *Session) Notifications() []string {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Sorted(maps.Values(s.open))
}
