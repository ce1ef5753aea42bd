package workstation

import (
	"context"
	"errors"
	"fmt"

	"github.com/pulse-qr/pulse-qr/internal/act/outcome"
	"github.com/pulse-qr/pulse-qr/internal/workstation/audit"
	"github.com/pulse-qr/pulse-qr/internal/workstation/journal"
	"github.com/pulse-qr/pulse-qr/internal/workstation/route"
	"github.com/pulse-qr/pulse-qr/pulse"
)

// ErrNoSuchRequest means that the workstation never took on a request with that id, so nothing ran.
var ErrNoSuchRequest = journal.ErrNoSuchRequest

// Result returns the outcome of one of a delegate's own requests, or PENDING.
// A delegate that was removed can still learn what became of them.
func (w *Workstation) Result(delegate pulse.PublicKey, id string) (reply Reply, err error) {
	err = w.whenServing(func(u *unlocked) error {
		reply, err = u.result(delegate, id)
		return err
	})
	return reply, err
}

func (u *unlocked) result(delegate pulse.PublicKey, id string) (Reply, error) {
	key := u.journal.RequestKey(delegate, id)
	if u.queue.active[key] != nil {
		return pending(id), nil
	}
	reply, _, err := u.journal.Ended(key)
	_, known := u.settings.DelegateWithKey(delegate)
	switch missing := errors.Is(err, ErrNoSuchRequest); {
	case missing && !known:
		return reply, unknownDelegate(delegate)
	case missing && u.settings.EverRestored:
		return Reply{Outcome: outcome.Unknown, ID: id, Reason: "there is no request with that id here, but this " +
			"workstation was restored from a backup, which knows of no later ones; " +
			"check with the provider before you ask again"}, nil
	case err != nil && !missing:
		return reply, ownFailure(err)
	}
	return reply, err
}

// Reconcile asks a route's read-only command what became of an act. It changes
// nothing here: an UNKNOWN stays UNKNOWN, and is never run again.
func (w *Workstation) Reconcile(ctx context.Context, delegate pulse.PublicKey, id string) (Reply, error) {
	var asked *route.Route
	var input route.Input
	err := w.whenServing(func(u *unlocked) error {
		if _, known := u.settings.DelegateWithKey(delegate); !known {
			return unknownDelegate(delegate)
		}
		key := u.journal.RequestKey(delegate, id)
		if u.queue.active[key] != nil {
			return errors.New(pending(id).Reason)
		}
		reply, entry, err := u.journal.Ended(key)
		if err != nil {
			return err
		}
		if reply.Outcome != outcome.Unknown {
			return fmt.Errorf("only an UNKNOWN act needs reconciling, and this one is %s", reply.Outcome)
		}
		asked, err = u.catalog.Find(entry.Route)
		if err != nil {
			return err
		}
		// The command gets the route's secrets, so it must be one that the owner granted.
		if entry.Act == nil || !u.granted(entry.Act.Challenge.TicketHash, delegate, asked) {
			return errors.New("the route has changed since that act; " +
				"get a ticket for it as it is now, or ask the provider directly")
		}
		input = u.keys.routeInput([]byte(entry.Payload), key)
		return nil
	})
	if err != nil {
		return Reply{}, err
	}
	found, err := asked.Reconcile(ctx, input)
	if err != nil {
		return Reply{}, err
	}
	reply := replyFrom(found)
	reply.ID = id
	return reply, nil
}

// granted reports whether the act's ticket, or the delegate's present one, names the route as it is now.
func (u *unlocked) granted(actTicket pulse.Hash, delegate pulse.PublicKey, r *route.Route) bool {
	if u.paired == nil {
		return false
	}
	d, _ := u.settings.DelegateWithKey(delegate)
	for _, ticket := range []pulse.Hash{actTicket, d.Ticket} {
		lease, _ := u.paired.gate.Lease(ticket)
		if grant, _ := lease.Terms.Ticket.Scope.Find(r.Form.Route); grant.RouteHash == r.Form.Hash() {
			return true
		}
	}
	return false
}

// answerRepeatedID ends r if its id was used before, and reports whether it did. If the first request
// under that id is still under way, it returns that one, whose outcome is then r's too.
// unreadable is why r's route or values could not be read, or nil.
func (u *unlocked) answerRepeatedID(r *request, unreadable error) (first *request, ended bool) {
	var reply Reply
	var entry audit.Entry
	var err error
	first = u.queue.active[r.key]
	if first != nil {
		entry = first.entry
	} else {
		reply, entry, err = u.journal.Ended(r.key)
	}
	fetch := "fetch that request's outcome with: pulse-qr-agent result " + r.ID
	switch {
	case errors.Is(err, ErrNoSuchRequest):
		return nil, false
	case err != nil:
		u.refuse(r, ownFailure(err))
	case unreadable != nil && first == nil && entry.Act == nil:
		return nil, false
	case unreadable != nil:
		// It may be the same act, whose route or delegate has gone since. A refusal would say that nothing ran.
		r.end(Reply{Outcome: outcome.Pending, Reason: fmt.Sprintf(
			"%v. But an earlier request under this id may have run, so do not ask anew; %s", unreadable, fetch)})
	case entry.Route != r.entry.Route || entry.Payload != r.entry.Payload:
		u.refuse(r, fmt.Errorf("id %s was already used for another act; use a new id, or %s", r.ID, fetch))
	default:
		r.end(reply)
		return first, true
	}
	return nil, true
}
