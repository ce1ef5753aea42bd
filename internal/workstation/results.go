package workstation

import (
	"context"
	"errors"
	"fmt"

	"github.com/go-json-experiment/json"

	"github.com/pulse-qr/pulse-qr/internal/act/outcome"
	"github.com/pulse-qr/pulse-qr/internal/workstation/audit"
	"github.com/pulse-qr/pulse-qr/internal/workstation/route"
	"github.com/pulse-qr/pulse-qr/pulse"
)

// ErrNoSuchRequest means that the workstation never took on a request with that id, so nothing ran.
var ErrNoSuchRequest = errors.New("this delegate has no request with that id here, so nothing ran under it")

// Result returns the outcome of one of a delegate's own requests, or PENDING.
func (w *Workstation) Result(delegate pulse.PublicKey, id string) (reply Reply, err error) {
	err = w.whenUnlocked(func() error {
		key := w.requestKey(delegate, id)
		if w.queue.active[key] != nil {
			reply = pending(id)
			return nil
		}
		if reply, _, err = w.stored(key); errors.Is(err, ErrNoSuchRequest) && w.settings.Forgetful {
			reply, err = Reply{Outcome: outcome.Unknown, ID: id, Reason: "there is no request with that id here, but this workstation was " +
				"restored from a backup, which knows of no later ones; check with the provider before you ask again"}, nil
		}
		return err
	})
	return reply, err
}

// Reconcile asks a route's read-only command what became of an act. It changes
// nothing here: an UNKNOWN stays UNKNOWN, and is never run again.
func (w *Workstation) Reconcile(ctx context.Context, delegate pulse.PublicKey, id string) (route.Result, error) {
	var asked *route.Route
	var input route.Input
	_, _ = w.Routes() // a locked gate is refused below
	err := w.whenUnlocked(func() error {
		key := w.requestKey(delegate, id)
		if w.queue.active[key] != nil {
			return errors.New(pending(id).Reason)
		}
		reply, entry, err := w.stored(key)
		if err != nil {
			return err
		}
		if reply.Outcome != outcome.Unknown {
			return fmt.Errorf("only an UNKNOWN act needs reconciling, and this one is %s", reply.Outcome)
		}
		if asked, err = w.routes.find(entry.Route); err != nil {
			return err
		}
		// The command gets the route's secrets, so it must be one that the owner granted.
		if entry.Act == nil || !w.granted(entry.Act.Challenge.TicketHash, delegate, asked) {
			return errors.New("the route has changed since that act; get a ticket for it as it is now, or ask the provider directly")
		}
		input = w.input([]byte(entry.Payload), key)
		return nil
	})
	if err != nil {
		return route.Result{}, err
	}
	return asked.Reconcile(ctx, input)
}

// granted reports whether the act's ticket, or the delegate's present one, names the route as it is now.
func (w *Workstation) granted(actTicket pulse.Hash, key pulse.PublicKey, r *route.Route) bool {
	d, known := w.delegateWith(key)
	if !known || w.gate == nil {
		return false
	}
	for _, ticket := range []pulse.Hash{actTicket, d.Ticket} {
		lease, _ := w.gate.Lease(ticket)
		if grant, _ := lease.Terms.Ticket.Scope.Find(r.Form.Route); grant.RouteHash == r.Form.Hash() {
			return true
		}
	}
	return false
}

// repeat handles an id that was used before: it ends r with the first outcome,
// or returns the first request if that is unfinished. unread is why r could not be read, if it could not.
func (w *Workstation) repeat(r *request, unread error) (first *request, repeated bool, err error) {
	var reply Reply
	var entry audit.Entry
	if first = w.queue.active[r.key]; first != nil {
		entry = first.entry
	} else if reply, entry, err = w.stored(r.key); errors.Is(err, ErrNoSuchRequest) {
		return nil, false, unread
	} else if err != nil {
		return nil, false, failure(err)
	}
	fetch := "fetch that request's outcome with: pulse-qr-agent result " + r.ID
	switch {
	case unread != nil && first == nil && entry.Act == nil:
		return nil, false, unread
	case unread != nil:
		// It may be the same act, whose route or delegate has gone since. A refusal would say that nothing ran.
		first, reply = nil, Reply{Outcome: outcome.Pending, Reason: fmt.Sprintf("%v. But an earlier request under this id may have run, so do not ask anew; %s", unread, fetch)}
	case entry.Route != r.entry.Route || entry.Payload != r.entry.Payload:
		return nil, false, fmt.Errorf("id %s was already used for another act; use a new id, or %s", r.ID, fetch)
	}
	r.end(reply)
	return first, true, nil
}

// stored returns the outcome of a request that is not active.
func (w *Workstation) stored(key string) (reply Reply, entry audit.Entry, err error) {
	row, err := w.folder.DB.Request(key)
	if err == nil && row != nil && row.Sequence == 0 {
		// Its receipt could not be written at the time.
		if err = w.finishInterrupted(); err == nil {
			row, err = w.folder.DB.Request(key)
		}
	}
	if err != nil {
		return reply, entry, err
	}
	if row == nil {
		return reply, entry, ErrNoSuchRequest
	}
	records, err := audit.Read(w.folder.DB, row.Sequence, row.Sequence)
	if err != nil || len(records) == 0 {
		return reply, entry, errors.Join(fmt.Errorf("entry %d of the log cannot be read", row.Sequence), err)
	}
	err = json.Unmarshal(row.Detail, &reply)
	reply.Receipt = row.Sequence
	return reply, records[0].Entry, err
}
