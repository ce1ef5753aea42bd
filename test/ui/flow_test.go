//go:build ui && linux

package ui

import (
	"fmt"
	"os"
	"testing"
	"time"

	"github.com/pulse-qr/pulse-qr/client"
	"github.com/pulse-qr/pulse-qr/internal/workstation/operator"
	"github.com/pulse-qr/pulse-qr/pulse"
	"github.com/pulse-qr/pulse-qr/test/apps"
)

func TestFromFirstRunToRevoke(t *testing.T) {
	for name, s := range map[string]setting{"desktop": {"light", 1, false}, "mobile": {"dark", 1, true}} {
		t.Run(name, func(t *testing.T) {
			d := newDesk(t, apps.NewDesk(t, bin), s)
			must(t, os.RemoveAll(d.Path("workstation")))
			d.startCameras()
			began := time.Now()
			d.firstRun()
			d.pair()
			d.grant("Grant this ticket?")
			d.approve("José Díaz", "12.50")
			t.Logf("from launch to a first approved act: %.0f s", time.Since(began).Seconds())
			d.deny()
			d.renew()
			d.approve("Ana Lima", "40.00")
			d.revoke()
		})
	}
}

func (d *desk) firstRun() {
	d.startAgent("")
	d.agent.fitWindow()
	d.setUpWorkstation(d.Dir)
	d.setUpPhone()
}

func (d *desk) setUpPhone() {
	// X11 gives the mobile build no keys. On a real phone the key store takes the passphrase's place.
	if d.mobile {
		d.startPhone("passphrase")
		d.phone.fitWindow()
		return
	}
	d.startPhone("")
	d.phone.fitWindow()
	d.phone.sees("Get started")
	d.phone.enter(apps.Passphrase, apps.Passphrase)
}

func (d *desk) pair() {
	d.agent.sees("Do the codes match?")
	d.phone.sees("The codes match")
	d.save("1-pairing")
	d.phone.click("The codes match")
	d.phone.sees("Not paired yet")
	d.phone.save("2-scanner")
	d.agent.click("The codes match")
}

func (d *desk) grant(question string) {
	d.phone.sees(question)
	d.save("3-ticket")
	d.slide("Slide to grant")
	d.phone.sees("The ticket is active")
	d.phone.dismiss()
}

func (d *desk) approve(to, amount string) {
	request := d.ask(to, amount)
	d.phone.sees(amount + " USD")
	d.phone.sees(to)
	d.agent.decodes()
	d.save("4-request")
	if d.mobile {
		d.slide("Slide to approve")
	} else {
		d.phone.xdotool("keydown", "Right")
		defer d.phone.xdotool("keyup", "Right")
	}
	request.Says("Simulated payment of " + amount + " USD to " + to)
	request.Exits(0)
	d.phone.sees("Carried out")
	d.save("5-receipt")
	d.phone.dismiss()
}

func (d *desk) deny() {
	request := d.ask("Someone Else", "900")
	d.phone.sees("900.00 USD")
	d.phone.click("Deny")
	request.Exits(client.Denied.ExitCode())
	d.phone.sees("Nothing was done")
	d.phone.dismiss()
}

func (d *desk) renew() {
	old := d.ticket("the ticket", func(operator.Ticket) bool { return true })
	d.agent.press("ctrl+t")
	d.agent.click("Show it to the phone")
	d.phone.sees("Renew this ticket?")
	uses := old.UsesLeft + 1
	if !d.mobile {
		uses = 7
		d.phone.click("Change the terms")
		d.phone.clickAt(d.phone.sees("Uses: how many").Add(d.phone.point(0, 32)))
		d.phone.press("ctrl+a")
		d.phone.enter(fmt.Sprint(uses))
		d.phone.sees("Uses go from")
	}
	d.grant("Renew this ticket?")
	d.ticket("the new ticket", func(t operator.Ticket) bool { return t.Hash != old.Hash && t.UsesLeft == uses })
}

func (d *desk) revoke() {
	d.Await("the webcam to go off after the last act", func(s operator.Status) bool { return !s.Camera.On })
	d.phone.clickAt(d.phone.sees("Tickets"))
	d.phone.sees("The workstation has acknowledged it") // the ticket that was renewed
	d.phone.save("6-tickets")
	d.phone.clickAt(d.phone.sees("Active"))
	d.phone.click("Revoke…")
	d.phone.sees("cannot be undone")
	d.phone.click("Revoke for good")
	d.phone.sees("Not yet acknowledged")
	d.phone.decodes()
	d.phone.save("7-revoke")
	d.agent.press("ctrl+k")
	d.ticket("the revoke", func(t operator.Ticket) bool { return t.State == pulse.Revoked })
	d.phone.sees("Revoke acknowledged")
	d.ask("Ana Lima", "1").Exits(client.Revoked.ExitCode())
}

// paired returns the state of two apps that have a ticket, and are not running.
func paired(t *testing.T) *apps.Desk {
	state := apps.Ready(t, bin)
	state.Agent.Quit()
	state.Phone.Quit()
	return state
}

func TestCodesDecodeAtEachScaleInBothThemes(t *testing.T) {
	state := paired(t)
	for _, scale := range []float32{1, 1.3, 2} {
		for _, theme := range []string{"light", "dark"} {
			t.Run(fmt.Sprint(theme, "-", scale), func(t *testing.T) {
				d := newDesk(t, state, setting{theme: theme, scale: scale})
				d.agent.film(d.Path("agent.png"))
				must(t, os.Remove(d.Path("phone.png")))
				d.startAgent("recovery")
				d.startPhone("passphrase")
				d.agent.fitWindow()
				d.phone.fitWindow()
				d.agent.sees("Ready for requests")

				request := d.ask("Northwind "+theme, fmt.Sprint(scale))
				d.agent.decodes()
				d.phone.sees("Slide to approve")
				d.save("request")
				d.slide("Slide to approve")
				d.phone.sees("Valid for")
				d.phone.decodes()
				d.phone.save("approval")
				d.phone.film(d.Path("phone.png")) // the owner turns the phone round
				request.Exits(0)
			})
		}
	}
}
