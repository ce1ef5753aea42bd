//go:build ui && linux

package ui

import (
	"testing"

	"github.com/pulse-qr/pulse-qr/internal/platform/desktop/desktoptest"
	"github.com/pulse-qr/pulse-qr/internal/workstation/operator"
	"github.com/pulse-qr/pulse-qr/test/apps"
)

func TestTheGateOutlivesItsWindow(t *testing.T) {
	session := desktoptest.Start(t)
	d := newDesk(t, paired(t), setting{theme: "light", scale: 1})
	d.Isolated = false // the bus may be in this network namespace alone
	d.agent.manage()
	launch := func() *apps.Process {
		command := d.Command("pulse-qr-agent", "--camera", d.Path("nothing.png"))
		command.Env = append(command.Env, "DBUS_SESSION_BUS_ADDRESS="+session.Address)
		return d.start(d.agent, command, "recovery")
	}
	notifications := func(n int) {
		t.Helper()
		d.agent.until("the notifications", func() bool { return len(session.Notifications()) == n })
	}
	d.Agent = launch()
	d.agent.sees("Check-up")
	d.agent.xdotool("getactivewindow", "windowsize", 864, 480)

	// With no tray, it asks.
	request := d.ask("Ana Lima", "3")
	d.agent.sees("3.00 USD")
	notifications(1)
	d.agent.closeWindow()
	d.agent.sees("Keep running")
	d.agent.save("quit")
	d.agent.press("Return")
	d.agent.loses("Keep running")
	d.Await("the request to wait still", func(s operator.Status) bool { return s.Act != nil })
	request.Quit()
	notifications(0)

	session.AddTray()
	d.agent.until("the tray icon", session.HasIcon.Load)
	d.agent.closeWindow()
	d.agent.loses("Check-up")
	launch().Exits(0)
	d.agent.sees("Check-up")

	d.agent.closeWindow()
	d.agent.loses("Check-up")
	d.ask("Bo", "4")
	d.agent.sees("4.00 USD")
	notifications(1)
	d.Agent.Quit()
	notifications(0)
}

// closeWindow presses the window manager's own button, which is above the smallest window's right corner.
func (d *display) closeWindow() {
	d.t.Helper()
	d.xdotool("getactivewindow", "mousemove", "--window", "%1", "--", 854, -11, "sleep", 0.1, "click", 1)
}
