package delegateserver

import (
	"cmp"
	"context"
	"errors"
	"strings"

	"github.com/go-json-experiment/json"

	"github.com/pulse-qr/pulse-qr/client"
	"github.com/pulse-qr/pulse-qr/gate"
	"github.com/pulse-qr/pulse-qr/internal/act/payload"
	"github.com/pulse-qr/pulse-qr/internal/delegate/wire"
	"github.com/pulse-qr/pulse-qr/internal/workstation"
	"github.com/pulse-qr/pulse-qr/internal/workstation/route"
)

func (c *caller) answer(result client.Result) {
	result.Reason = strings.ToValidUTF8(result.Reason, "\uFFFD")
	if body, err := json.Marshal(result); err == nil {
		_ = c.tell(wire.Event{Result: body}) // a delegate that has gone can fetch it later
	}
}

func (c *caller) refuse(state client.State, reason string) {
	c.answer(client.Result{State: state, Reason: reason, ID: c.ID})
}

func (c *caller) reply(r workstation.Reply) {
	c.answer(client.Result{
		State: r.Outcome, Reason: r.Reason, ID: r.ID, Receipt: r.Receipt,
		ExitCode: r.ExitCode, Output: r.Output, Errors: r.Errors,
	})
}

func (c *caller) result() {
	switch reply, err := c.station.Result(c.Key, c.ID); {
	case errors.Is(err, workstation.ErrNoSuchRequest):
		c.refuse(client.Refused, err.Error())
	case err != nil:
		c.refuse(client.Error, err.Error())
	default:
		c.reply(reply)
	}
}

func (c *caller) reconcile(ctx context.Context) {
	found, err := c.station.Reconcile(ctx, c.Key, c.ID)
	if err != nil {
		c.refuse(client.Refused, err.Error())
		return
	}
	states := map[route.Outcome]client.State{route.Succeeded: client.Allow, route.Failed: client.Failed, route.Unknown: client.Unknown}
	c.answer(client.Result{
		State: states[found.Outcome], Reason: found.Reason, ID: c.ID,
		ExitCode: found.ExitCode, Output: found.Output, Errors: found.Errors,
	})
}

func (c *caller) status(delegate workstation.DelegateView) {
	routes, err := c.station.Routes()
	if err != nil {
		c.refuse(client.Locked, err.Error())
		return
	}
	view := c.station.Views.Get()
	status := client.Status{Workstation: view.Name, Delegate: delegate.Name, SigningKey: view.SigningKey}
	for _, r := range routes {
		listed := client.Route{
			Name: r.Form.Route, Title: r.Form.Title, Description: r.Description, Usage: r.Form.Usage(), Form: r.Form.Encode(),
			Problem: strings.ToValidUTF8(cmp.Or(c.obstacle(view, delegate.Lease, r.Form), r.Problem), "\uFFFD"),
		}
		if lease := delegate.Lease; listed.Problem == "" && r.Form.HasAmount() {
			grant, _ := lease.Terms.Ticket.Scope.Find(r.Form.Route)
			listed.Remaining = r.Form.FormatAmount(lease.Spent.Left(grant))
		}
		status.Routes = append(status.Routes, listed)
	}
	if body, err := json.Marshal(status); err == nil {
		_ = c.tell(wire.Event{Status: body})
	}
}

// obstacle is a forecast for the delegate. The workstation decides for itself.
func (c *caller) obstacle(view workstation.View, lease *gate.Lease, form payload.Form) string {
	switch {
	case view.Phase != workstation.Ready:
		return "the gate is " + string(view.Phase)
	case view.Fault != "":
		return view.Fault
	case c.sharesUser() && !form.Practice && !view.AllowSameUser:
		return "this delegate runs as the gate's OS user or as root, so it gets only the practice route"
	case lease == nil:
		return "this delegate has no ticket"
	}
	if err := cmp.Or(lease.Over(view.Now), lease.Covers(gate.Action{Route: form.Route, RouteHash: form.Hash()})); err != nil {
		return err.Error()
	}
	return ""
}
