package workstation

import (
	"errors"
	"strings"

	"github.com/pulse-qr/pulse-qr/gate"
	"github.com/pulse-qr/pulse-qr/internal/act/outcome"
	"github.com/pulse-qr/pulse-qr/pulse"
)

// outcomeError is an error that ends a request with an outcome other than REFUSED.
type outcomeError struct {
	outcome outcome.Outcome
	error
}

func (e *outcomeError) Unwrap() error { return e.error }

func endsAs(ending outcome.Outcome, err error) error { return &outcomeError{ending, err} }

// ownFailure marks an error as the workstation's own, and no fault of the request's.
func ownFailure(err error) error { return endsAs(outcome.Error, err) }

// ReplyTo words an error of this package's for a delegate. The gate's own refusal takes precedence.
func ReplyTo(err error) Reply {
	reply := Reply{Outcome: outcome.Refused, Reason: strings.ReplaceAll(err.Error(), "\n", "; "), Cause: err}
	if state := gate.StateOf(err); state != "" {
		reply.Outcome, reply.Reason = outcome.Outcome(state), strings.TrimPrefix(reply.Reason, string(state)+": ")
	} else if marked, ok := errors.AsType[*outcomeError](err); ok {
		reply.Outcome = marked.outcome
	}
	return reply
}

// refuse ends a request that was never queued. Its id stays free for a corrected one.
func (u *unlocked) refuse(r *request, why error) {
	reply := ReplyTo(why)
	var sender pulse.PublicKey // all unknown keys share one pace
	if r.entry.Delegate != "" {
		sender = r.Delegate
	}
	pace := u.queue.paceOf(sender)
	if !pace.countFruitless(u.config.Uptime()) {
		pace.unlogged++
		r.end(reply)
		return
	}
	r.entry.Reason, r.entry.Unlogged = reply.Reason, pace.takeUnlogged()
	if u.journal.Note(reply.Outcome, pulse.Hash{}, r.entry) == nil {
		reply.Receipt = u.journal.Last().Receipt.Sequence
	}
	r.end(reply)
}

// finish ends a queued request with its receipt. If that cannot be written the
// delegate still learns the outcome, and the journal writes one later.
func (u *unlocked) finish(r *request, reply Reply) {
	u.endTurn(r)
	u.queue.remove(r)
	pace := u.queue.paceOf(r.Delegate)
	if r.entry.Act == nil {
		pace.countFruitless(u.config.Uptime())
	}
	r.entry.Denial, r.entry.Unlogged = r.denial.Load(), pace.takeUnlogged()
	var challenge pulse.Hash
	if r.stage != Queued {
		challenge = pulse.HashOf(r.challenge)
	}
	if r.stage == Running {
		r.entry.OutputHash, r.entry.ExitCode = pulse.Sum(reply.Output), reply.ExitCode
	}
	// No receipt may claim a dispatch without the signed evidence, so an act
	// whose evidence could not be read is left for the journal to finish.
	provable := r.stage != Running || r.entry.Act != nil
	if provable && u.journal.Finish(r.key, challenge, r.entry, reply) == nil {
		reply.Receipt = u.journal.Last().Receipt.Sequence
		if r.stage != Queued {
			u.monitor.showReceipt(u.journal.Last(), u.config.Uptime())
		}
	}
	r.end(reply)
}

// endWaiting ends the chosen requests, but for those already in the gate's hands.
func (u *unlocked) endWaiting(chosen func(*request) bool, reply Reply) {
	for _, r := range u.queue.undecided() {
		if chosen(r) {
			u.finish(r, reply)
		}
	}
}
