//go:build unix

package workstationui

import "testing"

func TestAChangedRouteNamesItsFile(t *testing.T) {
	d := ready(t)
	d.writeRoute("job", "program = 'true'")
	d.ok(d.rig.Workstation.Propose("local", "job"))
	d.ok(d.rig.Grant(nil))
	d.writeRoute("job", "program = 'true'\nargs = ['other']")
	_, err := d.rig.Workstation.Routes()
	d.ok(err)
	d.Tap("Tickets")
	d.Sees("not as granted", "job.toml")
	d.Tap("Amend…")
	d.Sees("what was spent stay")
	d.Tap("Show it to the phone")
	d.Sees("ticket for local")
	if v := d.rig.Workstation.Views.Get(); v.Proposal.Amends != v.Delegates[0].Lease.Terms.Policy.TicketHash {
		t.Error("the proposal is no amendment")
	}
}
