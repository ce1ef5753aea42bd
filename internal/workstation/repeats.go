package workstation

import (
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/pulse-qr/pulse-qr/internal/act/outcome"
	"github.com/pulse-qr/pulse-qr/internal/workstation/audit"
	"github.com/pulse-qr/pulse-qr/internal/workstation/journal"
	"github.com/pulse-qr/pulse-qr/internal/workstation/lines"
	"github.com/pulse-qr/pulse-qr/pulse"
)

// answerRepeatedID ends r if its id is taken, and reports whether it did. If the first request
// under that id is still under way, it returns that one, whose outcome is then r's too.
// unreadable is why r's route or values could not be read, or nil.
func (u *unlocked) answerRepeatedID(r *request, unreadable error) (first *request, ended bool) {
	reply, entry, err := u.lookUp(r.key)
	first = u.queue.active[r.key]
	fetch := outcome.Remedy{Do: outcome.FetchResult, ID: r.ID}
	switch {
	case errors.Is(err, ErrNoSuchRequest):
		return nil, false
	case err != nil:
		r.end(unreadableOutcome(r.ID, err))
	case unreadable != nil && first == nil && !reply.Outcome.Dispatched():
		return nil, false
	case unreadable != nil:
		// It may be the same act, whose route or delegate has gone since. A refusal would say that nothing ran.
		reason := fmt.Sprintf("%v. But an earlier request under this id may have run", unreadable)
		r.end(Reply{Outcome: outcome.Pending, Reason: reason}.With(fetch))
	case entry.Route != r.entry.Route || entry.Payload != r.entry.Payload:
		u.refuse(r, Reply{Outcome: outcome.Refused, Reason: fmt.Sprintf(
			"id %s was already used for another act; use a new id, or fetch that request's outcome with: %s",
			r.ID, fetch.Command())})
	case first == nil && u.mayAskAgain(r, reply, entry):
		return nil, false
	default:
		r.end(replayed(reply))
		return first, true
	}
	return nil, true
}

// mayAskAgain reports whether r may take the place of the ended request that had its id: no approval
// was consumed for that one, and nobody said no. The gate itself consumes at most one act for an id.
func (u *unlocked) mayAskAgain(r *request, earlier Reply, entry audit.Entry) bool {
	if earlier.Outcome.Dispatched() || earlier.Outcome == outcome.Denied || earlier.Rejected || entry.Denial != nil {
		return false
	}
	if act, err := u.journal.Consumed(r.key); act != nil || err != nil {
		return false
	}
	// A crash just before the consume leaves a batch's lines behind.
	if len(r.act.Batch) == 0 {
		return true
	}
	plan := lines.NewPlan(lines.Request{Key: r.key, Delegate: r.Delegate, ID: r.ID}, r.route.Form, r.act)
	return u.journal.Batches.Discard(plan) == nil
}

// replayed marks a reply as an earlier request's.
func replayed(first Reply) Reply {
	notice := "this is a replay: the id was used before, this is that request's outcome, and nothing was run anew"
	if first.Reason != "" {
		notice += ". Its reason: " + first.Reason
	}
	first.Replay, first.Reason = true, notice
	return first
}

// twins returns the other requests for r's very act that are under way or unsettled, oldest first.
// One that is under way is known as PENDING.
func (u *unlocked) twins(r *request) ([]journal.Unsettled, error) {
	list, err := u.journal.Unsettled(r.fingerprint)
	active := slices.DeleteFunc(slices.Collect(maps.Values(u.queue.active)), func(other *request) bool {
		return other == r || other.fingerprint != r.fingerprint
	})
	slices.SortFunc(active, func(a, b *request) int { return a.arrival - b.arrival })
	for _, other := range active {
		list = append(list, journal.Unsettled{Delegate: other.Delegate, ID: other.ID, Known: outcome.Pending})
	}
	return list, err
}

// guardRepeat refuses a blind retry, and reports whether it did. A request under an id of its own,
// or another delegate's, goes on with a warning to the owner.
func (u *unlocked) guardRepeat(r *request) (refused bool) {
	r.fingerprint = journal.Fingerprint(r.entry)
	twins, err := u.twins(r)
	if err != nil {
		u.refuse(r, ReplyTo(ownFailure(err)))
		return true
	}
	for _, twin := range twins {
		if twin.Delegate == r.Delegate && twin.ID == r.ID {
			continue // an earlier try of this very request
		}
		if r.MadeUpID && twin.Delegate == r.Delegate {
			u.refuse(r, blindRetry(twin))
			return true
		}
		r.mayRepeat = r.mayRepeat || twin.Known == outcome.Pending || twin.Known.Dispatched()
	}
	return false
}

func blindRetry(first journal.Unsettled) Reply {
	state, step := "whose outcome was never delivered", outcome.FetchResult
	switch first.Known {
	case outcome.Pending:
		state = "which has not ended"
	case outcome.Unknown:
		state, step = "which may have taken effect", outcome.ReconcileAct
	}
	reason := fmt.Sprintf("this very act was already asked for as request %s, %s "+
		"(to do it twice on purpose, give the second an id of its own)", first.ID, state)
	return Reply{Outcome: outcome.Refused, Reason: reason}.With(outcome.Remedy{Do: step, ID: first.ID})
}

// warnTwins has the owner warned of each waiting request for an act that r has just dispatched.
func (u *unlocked) warnTwins(r *request) {
	for _, other := range u.queue.undecided() {
		other.mayRepeat = other.mayRepeat || other.fingerprint == r.fingerprint
	}
}

// Confirm notes that a delegate has handed an outcome to whoever asked for it. seen is what it knew
// of the act. Until then, a request for the same act with no id of its own is refused.
func (w *Workstation) Confirm(delegate pulse.PublicKey, id string, seen outcome.Outcome) error {
	return w.whenServing(func(u *unlocked) error {
		key := u.journal.RequestKey(delegate, id)
		if u.queue.active[key] != nil {
			return nil
		}
		return u.journal.Deliver(key, seen)
	})
}
