//go:build ui && linux

package ui

import (
	"fmt"
	"image"
	"os"
	"strings"
	"testing"

	"github.com/pulse-qr/pulse-qr/test/apps"
)

func TestReadingAFile(t *testing.T) {
	state := apps.Ready(t, bin)
	state.Must("same-user", "allow")
	state.Ticket("local", "sign-file")
	state.Agent.Quit()
	state.Phone.Quit()
	var migration strings.Builder
	for i := range 80 {
		fmt.Fprintf(&migration, "ALTER TABLE orders ADD COLUMN year_%d bigint;\n", i)
	}
	state.Write("0042.sql", migration.String()+"DELETE FROM users;\n")

	for name, s := range map[string]setting{"desktop": {"light", 1, false}, "mobile": {"dark", 1, true}} {
		t.Run(name, func(t *testing.T) {
			d := newDesk(t, state, s)
			must(t, os.RemoveAll(d.Path("phone.png")))
			d.startCameras()
			d.startAgent("recovery")
			d.startPhone("passphrase")
			d.agent.fitWindow()
			d.phone.fitWindow()
			d.agent.sees("Ready for requests")

			request := d.Start("request", "sign-file", "file="+d.Path("0042.sql"), "--id", name)
			lines := d.phone.sees("81 lines")
			d.save("overview")
			d.phone.clickAt(lines)
			d.phone.sees("ALTER TABLE orders")
			if d.mobile {
				for range 8 {
					d.phone.drag(d.phone.point(180, 660), d.phone.point(180, 80))
				}
			} else {
				heading := d.phone.sees("81 lines")
				d.phone.press("slash")
				d.phone.await("the search field", func(shot *image.Gray) bool {
					at, found := find(shot, "81 lines", d.phone.scale)
					return found && at.Y > heading.Y
				})
				d.phone.enter("delete")
				d.phone.sees("1 of 1")
			}
			d.phone.sees("users;")
			d.phone.save("reader")
			d.phone.clickAt(d.phone.point(28, 28))
			d.phone.sees("Approve this?")
			if _, more := find(d.phone.gray(), "Read on", d.phone.scale); more {
				d.phone.click("Read on")
			}
			d.slide("Slide to approve")
			request.Says("BEGIN SSH SIGNATURE")
			request.Exits(0)
		})
	}
}
