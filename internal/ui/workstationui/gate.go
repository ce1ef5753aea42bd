package workstationui

import (
	"fmt"
	"time"

	"fyne.io/fyne/v2"

	"github.com/pulse-qr/pulse-qr/gate"
	"github.com/pulse-qr/pulse-qr/internal/act/outcome"
	"github.com/pulse-qr/pulse-qr/internal/act/payload"
	"github.com/pulse-qr/pulse-qr/internal/ui/widgets"
	"github.com/pulse-qr/pulse-qr/internal/workstation"
	"github.com/pulse-qr/pulse-qr/pulse"
)

// drainTick moves the window's bar between views.
const drainTick = 100 * time.Millisecond

// gateCard shows one lease: its state, its five-second window and what it has left.
type gateCard struct {
	*ui
	content       fyne.CanvasObject
	state, mode   *widgets.Note
	window, spent *widgets.Text
	bar           *widgets.Bar
	ticking       bool
	// delegate and route are those that last asked.
	delegate, route string
}

func newGateCard(u *ui) *gateCard {
	g := &gateCard{
		ui: u, state: widgets.NewBadge(), mode: widgets.NewBadge(),
		window: widgets.Caption("").Unwrapped(), spent: widgets.Caption(""), bar: widgets.NewBar(),
	}
	g.content = widgets.SlimCard(widgets.Column(8, widgets.Row(8, g.state, g.mode, widgets.Grow(), g.window), g.bar, g.spent))
	return g
}

// lease is that of the delegate that last asked, or else the first there is.
func (g *gateCard) lease() (name string, lease *gate.Lease) {
	if act := g.view.Act; act != nil {
		g.delegate, g.route = act.Delegate, act.Form.Route
	} else if result := g.view.Result; result != nil && result.Entry.Delegate != "" {
		g.delegate = result.Entry.Delegate
	}
	for _, d := range g.view.Delegates {
		if d.Lease != nil && (lease == nil || d.Name == g.delegate) {
			name, lease = d.Name, d.Lease
		}
	}
	return name, lease
}

func (g *gateCard) update() {
	name, lease := g.lease()
	widgets.Show(g.content, lease != nil && g.paired() && (g.view.Proposal == nil || g.view.Act != nil))
	if lease == nil {
		return
	}
	now := g.now()
	state := lease.State(now)
	g.state.Set(stateTone(state), string(state))
	g.mode.Set(widgets.Muted, modeOf(lease))
	g.spent.Set(g.left(name, lease))

	var left pulse.Millis
	if p := lease.Pulse; p != nil && p.Session == lease.Session && lease.Over(now) == nil && !p.Failing() {
		left = min(max(p.Deadline()-now, 0), pulse.Window)
	}
	switch seconds := left.Duration().Seconds(); {
	case lease.Over(now) != nil:
		g.window.Set("Needs a new ticket")
	case left == 0:
		g.window.Set("No fresh pulse")
	case lease.PulseUsed:
		g.window.Set(fmt.Sprintf("Pulse used · %.1f s", seconds))
	default:
		g.window.Set(fmt.Sprintf("Window open · %.1f s", seconds))
	}
	g.bar.Set(stateTone(state), float64(left), float64(pulse.Window))
	if left > 0 && !g.ticking {
		g.ticking = true
		time.AfterFunc(drainTick, func() {
			if g.ctx.Err() == nil {
				fyne.Do(func() {
					g.ticking = false
					g.update()
				})
			}
		})
	}
}

func (g *gateCard) left(name string, lease *gate.Lease) string {
	ticket := lease.Terms.Ticket
	text := name + " has "
	grant, ok := ticket.Scope.Find(g.route)
	if !ok && len(ticket.Scope) > 0 {
		grant = ticket.Scope[0]
	}
	if form, _ := formOf(g.view, grant); form.HasAmount() {
		text += form.FormatAmount(lease.Spent.Left(grant)) + " on " + grant.Route + " and "
	}
	if lease.Over(g.view.Now) != nil {
		return "The ticket of " + name + " can never act again."
	}
	return text + widgets.Count(ticket.MaxUses-lease.Spent.Uses, "use") + " left."
}

// formOf finds a grant's route, unless that has changed since the ticket was granted.
func formOf(v workstation.View, grant pulse.Grant) (payload.Form, bool) {
	for _, r := range v.Routes {
		if r.Form.Route == grant.Route && r.Form.Hash() == grant.RouteHash {
			return r.Form, true
		}
	}
	return payload.Form{}, false
}

// stateTone is calm for SILENT and USED, where a lease rests between acts.
func stateTone(state pulse.State) widgets.Tone {
	switch state {
	case pulse.Silent:
		return widgets.Muted
	case pulse.Used:
		return widgets.Accent
	}
	return widgets.OutcomeTone(outcome.Outcome(state))
}

func modeOf(lease *gate.Lease) string {
	if lease.Terms.Policy.Heartbeat.Required() {
		return "HEARTBEAT"
	}
	return "PULSE ONLY"
}
