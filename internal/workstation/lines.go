package workstation

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/pulse-qr/pulse-qr/internal/act/outcome"
	"github.com/pulse-qr/pulse-qr/internal/workstation/lines"
	"github.com/pulse-qr/pulse-qr/internal/workstation/route"
	"github.com/pulse-qr/pulse-qr/pulse"
)

// planLines decides which lines of a batch with one call a line are to be sent.
// If that cannot be done safely it refuses the request, and reports that it did.
func (u *unlocked) planLines(r *request) (refused bool) {
	window := r.route.RetryWindow()
	if window == 0 {
		return false
	}
	r.lines = lines.NewPlan(lines.Request{Key: r.key, Delegate: r.Delegate, ID: r.ID}, r.route.Form, r.act)
	refuse := func(reason string, earlier lines.Request, step outcome.Step) bool {
		reply := Reply{Outcome: outcome.Refused, Reason: reason}
		if step != "" && earlier.Delegate == r.Delegate {
			reply = reply.With(outcome.Remedy{Do: step, ID: earlier.ID})
		}
		u.refuse(r, reply)
		return true
	}
	for _, other := range u.queue.active {
		if other.lines != nil && r.lines.Overlaps(other.lines) {
			reason := fmt.Sprintf("request %s has lines of this batch, and has not ended", other.ID)
			return refuse(reason, other.lines.Request, outcome.FetchResult)
		}
	}
	err := u.journal.Batches.Complete(r.lines, window, u.config.now())
	if conflict, ok := errors.AsType[*lines.Conflict](err); ok {
		return refuse(conflict.Error(), conflict.Earlier, conflict.Step)
	}
	if err != nil {
		u.refuse(r, ReplyTo(ownFailure(err)))
		return true
	}
	// Lines that are known to be paid are not sent, so an identical request is no reason to warn.
	r.mayRepeat = len(r.lines.Doubtful) > 0
	return false
}

// lineJournal keeps one dispatched batch's lines. It runs outside the loop. A nil one does nothing.
type lineJournal struct {
	u      *unlocked
	plan   *lines.Plan
	ticket pulse.Hash
}

// lineJournalOf gives the input a journal, if its request has one call a line.
func (u *unlocked) lineJournalOf(r *request, input *route.Input) *lineJournal {
	if r.lines == nil {
		return nil
	}
	j := &lineJournal{u, r.lines, r.challenge.TicketHash}
	input.Lines = j
	return j
}

// around stores the batch before the gate consumes its approval, so that no crash leaves an act without its lines.
func (j *lineJournal) around(execute func() error) error {
	if j == nil {
		return execute()
	}
	err := j.u.journal.Batches.Open(j.plan, j.u.config.now())
	if err == nil {
		err = execute()
	}
	if err != nil {
		_ = j.u.journal.Batches.Discard(j.plan) // if it stays, it only makes the gate more careful
	}
	return err
}

func (j *lineJournal) Due() []int { return j.plan.Due }

// Begin lets a stop or a revoke end a batch between two lines.
func (j *lineJournal) Begin(line int) (err error) {
	if line != j.plan.Due[0] { // the gate's own last check covers the first
		err = j.u.jobs.loop.Read(j.checkStillAllowed)
	}
	if err != nil {
		return err
	}
	return j.u.journal.Batches.Begin(j.plan.Key, line, j.u.config.now())
}

func (j *lineJournal) checkStillAllowed() error {
	if j.u.paired == nil || j.u.paired.stopped {
		return errors.New("the operator stopped the gate")
	}
	if lease, _ := j.u.paired.gate.Snapshot(j.ticket); lease.Revoked {
		return errors.New("the owner revoked the ticket")
	}
	return nil
}

func (j *lineJournal) End(line int, state outcome.LineState, reason string) {
	_ = j.u.journal.Batches.End(j.plan.Key, line, state, reason) // a line that was sent then stays unknown
}

// reply gives a batch the outcome that its journal bears out.
func (j *lineJournal) reply(reply Reply) Reply {
	if j == nil {
		return reply
	}
	return j.u.withLines(j.plan.Key, reply)
}

func (u *unlocked) withLines(key string, reply Reply) Reply {
	found, err := u.journal.Batches.Of(key)
	summary := found.Summary()
	if err != nil {
		summary = err.Error()
	}
	reply.Outcome, reply.Lines = found.Outcome(), found
	reply.Reason = strings.TrimSuffix(summary+"; "+reply.Reason, "; ")
	return reply
}

// reconcileLines looks up each line that is unknown. It runs outside the loop.
func (u *unlocked) reconcileLines(ctx context.Context, q *inquiry) Reply {
	var reply Reply
	book, input := u.journal.Batches, q.input
	for _, line := range q.lines {
		if line.State != outcome.LineUnknown || ctx.Err() != nil {
			continue
		}
		sentAt, err := book.SentAt(input.IdempotencyKey, line.Number)
		if err != nil {
			continue
		}
		input.Line, input.Age = line.Number, u.config.now().Time().Sub(sentAt.Time())
		found := lookUp(ctx, q.route, input)
		if found.Outcome == outcome.Unknown {
			reply.Reason = fmt.Sprintf("for line %d, %s", line.Number, found.Reason)
		} else {
			_ = book.End(input.IdempotencyKey, line.Number, found.Outcome.AsLine(), found.Reason) // or it stays unknown
		}
	}
	return u.withLines(input.IdempotencyKey, reply)
}

// isPartlyPaid reports whether a batch is UNKNOWN only because it is neither a success nor without effect.
func isPartlyPaid(reply Reply) bool {
	return reply.Lines.Certain() && reply.Lines.Outcome() == outcome.Unknown
}

// offerTheRest ends the reply to a partly paid batch.
func offerTheRest(reply Reply) Reply {
	reply.Unconfirmed = true
	return reply.With(outcome.Remedy{Do: outcome.SendRest, ID: reply.ID})
}
