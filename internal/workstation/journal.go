package workstation

import (
	"errors"
	"strings"

	"github.com/go-json-experiment/json"

	"github.com/pulse-qr/pulse-qr/gate"
	"github.com/pulse-qr/pulse-qr/internal/act/outcome"
	"github.com/pulse-qr/pulse-qr/internal/storage/sqlstore"
	"github.com/pulse-qr/pulse-qr/internal/workstation/audit"
	"github.com/pulse-qr/pulse-qr/pulse"
)

// verdictError gives an error an outcome other than REFUSED.
type verdictError struct {
	outcome outcome.Outcome
	error
}

func (v *verdictError) Unwrap() error { return v.error }

// failure marks an error as the workstation's own, unless it is the gate's refusal.
func failure(err error) error { return &verdictError{outcome.Error, err} }

func replyTo(err error) Reply {
	reply := Reply{Outcome: outcome.Refused, Reason: strings.ReplaceAll(err.Error(), "\n", "; ")}
	if state := gate.StateOf(err); state != "" {
		reply.Outcome, reply.Reason = outcome.Outcome(state), strings.TrimPrefix(reply.Reason, string(state)+": ")
	} else if verdict, ok := errors.AsType[*verdictError](err); ok {
		reply.Outcome = verdict.outcome
	}
	return reply
}

// refuse ends a request that was never queued. Its id stays free for a corrected one.
func (w *Workstation) refuse(r *request, why error) {
	reply := replyTo(why)
	var sender pulse.PublicKey // all unknown keys share one pace
	if r.entry.Delegate != "" {
		sender = r.Delegate
	}
	if p := w.queue.paceOf(sender); p.fruitless.AllowN(at(w.config.Uptime()), 1) {
		r.entry.Reason, r.entry.Unlogged, p.unlogged = clip(reply.Reason), p.unlogged, 0
		if w.note(reply.Outcome, r.entry) == nil {
			reply.Receipt = w.last.Receipt.Sequence
		}
	} else {
		p.unlogged++
	}
	r.end(reply)
}

// finish ends a queued request with its receipt. If that cannot be written the
// delegate still learns the outcome, and the journal settles it later.
func (w *Workstation) finish(r *request, reply Reply) {
	w.leaveScreen(r)
	w.queue.remove(r)
	p := w.queue.paceOf(r.Delegate)
	if r.entry.Act == nil {
		p.fruitless.AllowN(at(w.config.Uptime()), 1)
	}
	r.entry.Denial, r.entry.Unlogged, p.unlogged = r.denial.Load(), p.unlogged, 0
	var subject pulse.Hash
	if r.challenge.Schema != "" {
		subject = pulse.HashOf(r.challenge)
	}
	if r.stage == Running {
		r.entry.OutputHash, r.entry.ExitCode = pulse.Sum(reply.Output), reply.ExitCode
	}
	// An act whose evidence could not be read is left to the journal: no receipt may claim a dispatch without it.
	provable := r.stage != Running || r.entry.Act != nil
	if provable && w.settleRequest(r.key, subject, r.entry, reply) == nil {
		reply.Receipt = w.last.Receipt.Sequence
		if r.stage != Queued {
			w.showReceipt()
		}
	}
	r.end(reply)
}

// finishInterrupted gives a receipt to each request that a crash, or a failed write, left without one.
func (w *Workstation) finishInterrupted() error {
	rows, err := w.folder.DB.UnfinishedRequests()
	if err != nil {
		return err
	}
	for _, row := range rows {
		if w.queue.active[row.Key] != nil {
			continue
		}
		var entry audit.Entry
		if err := json.Unmarshal(row.Detail, &entry); err != nil {
			return err
		}
		if entry.Act, err = gate.Journalled(w.gateStore, row.Key); err != nil {
			return err
		}
		var subject pulse.Hash
		reply := Reply{Outcome: outcome.Withdrawn, Reason: "the workstation was interrupted before any approval, so nothing ran; ask again under a new id"}
		if entry.Act != nil {
			subject = entry.Act.Permit.ChallengeHash
			reply = Reply{Outcome: outcome.Unknown, Reason: "the workstation was interrupted after the approval, so the act may have taken effect; " +
				"it will never run again; find out with: pulse-qr-agent reconcile " + entry.ID}
		}
		if err := w.settleRequest(row.Key, subject, entry, reply); err != nil {
			return err
		}
	}
	return nil
}

func (w *Workstation) settleRequest(key string, subject pulse.Hash, entry audit.Entry, reply Reply) error {
	reply.ID, reply.Reason = entry.ID, clip(reply.Reason)
	entry.Reason = reply.Reason
	detail, err := json.Marshal(reply)
	if err != nil {
		return err
	}
	return w.append(reply.Outcome, subject, entry, sqlstore.Request{Key: key, Detail: detail})
}

// note logs an event that concerns no request in the journal.
func (w *Workstation) note(outcome outcome.Outcome, entry audit.Entry) error {
	return w.append(outcome, pulse.Hash{}, entry, sqlstore.Request{})
}

// announce logs an event that the phone waits for, and shows its receipt.
func (w *Workstation) announce(outcome outcome.Outcome, subject pulse.Hash, entry audit.Entry) error {
	err := w.append(outcome, subject, entry, sqlstore.Request{})
	if err == nil {
		w.showReceipt()
	}
	return err
}

func (w *Workstation) append(outcome outcome.Outcome, subject pulse.Hash, entry audit.Entry, finished sqlstore.Request) error {
	receipt := pulse.Receipt{IssuedAt: w.now(), Outcome: string(outcome), Subject: subject}
	record, err := audit.Append(w.folder.DB, w.keys.executor, audit.Record{Receipt: receipt, Entry: entry}, finished)
	if err != nil {
		w.setFault(err)
		return err
	}
	w.last = &record
	return nil
}

// History returns the log's records numbered first to last, oldest first. View.Last has the latest number.
func (w *Workstation) History(first, last int64) (records []audit.Record, err error) {
	err = w.loop.Read(func() error {
		if w.folder.DB == nil {
			return ErrNotSetUp
		}
		records, err = audit.Read(w.folder.DB, first, last)
		return err
	})
	return records, err
}
