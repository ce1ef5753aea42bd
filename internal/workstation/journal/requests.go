package journal

import (
	"cmp"
	"errors"
	"fmt"
	"strings"

	"github.com/go-json-experiment/json"

	"github.com/pulse-qr/pulse-qr/gate"
	"github.com/pulse-qr/pulse-qr/internal/act/outcome"
	"github.com/pulse-qr/pulse-qr/internal/storage"
	"github.com/pulse-qr/pulse-qr/internal/workstation/audit"
	"github.com/pulse-qr/pulse-qr/pulse"
)

// Reply is how a request ended.
type Reply struct {
	Outcome  outcome.Outcome `json:"outcome"`
	Reason   string          `json:"reason"`
	ID       string          `json:"id"`
	ExitCode int             `json:"exitCode"`
	Output   []byte          `json:"output"`
	Errors   []byte          `json:"errors"`
	// OwnerSaid is the reason that the owner gave with a denial.
	OwnerSaid string `json:"ownerSaid,omitzero"`
	// Interrupted says that a lock or restart ended it, so that a delegate who waits may ask again.
	Interrupted bool `json:"interrupted,omitzero"`
	// Rejected says that the operator refused it. Like a denial, that stands for its id.
	Rejected bool `json:"rejected,omitzero"`
	// Receipt is the number of its log entry, or 0 if it has none.
	Receipt int64 `json:"-"`
	// Cause is the error behind a refusal, for a caller that words its remedy itself. It is not stored.
	Cause error `json:"-"`

	// The rest is worked out for each answer.
	Found  Finding        `json:"-"`
	Remedy outcome.Remedy `json:"-"`
	Lines  outcome.Lines  `json:"-"`
	// Replay says that this is the outcome of an earlier request under the same id.
	Replay bool `json:"-"`
	// Skipped says that the act did not run because of another in its group.
	Skipped bool `json:"-"`
	// Unconfirmed asks the delegate to say when it has handed this on.
	Unconfirmed bool `json:"-"`
}

// Known is what a look-up found, if it could tell, and otherwise the outcome.
func (r Reply) Known() outcome.Outcome {
	if r.Found.Conclusive() {
		return r.Found.Outcome
	}
	return r.Outcome
}

// With gives the reply a remedy, as a value and in its reason.
func (r Reply) With(remedy outcome.Remedy) Reply {
	r.Remedy, r.Reason = remedy, remedy.After(r.Reason)
	return r
}

// ErrNoSuchRequest means that the journal never admitted a request with that id.
var ErrNoSuchRequest = errors.New("this delegate has no request with that id here, so nothing ran under it")

// RequestKey names a delegate's request in the journal. Its route gets it as the idempotency key.
func (j *Journal) RequestKey(delegate pulse.PublicKey, id string) string {
	return requestKey(j.Key.ID(), delegate, id)
}

func requestKey(executor pulse.Hash, delegate pulse.PublicKey, id string) string {
	return pulse.Sum(fmt.Appendf(nil, "%s %s %s", executor, delegate, strings.TrimSpace(id))).String()[:32]
}

// Admit records a request before anything is done for it.
func (j *Journal) Admit(key string, entry audit.Entry) error {
	j.keepReserve()
	detail, err := json.Marshal(entry)
	if err == nil && j.findUnwritten(key) != nil {
		err = j.Flush() // the end of an earlier try under this key
	}
	if err == nil {
		err = j.db.AddRequest(key, detail)
	}
	if err != nil {
		return fmt.Errorf("cannot journal the request: %w", err)
	}
	return nil
}

// Consumed returns the signed evidence of a request's act, or nil if the gate consumed none for it.
func (j *Journal) Consumed(key string) (*gate.Act, error) { return gate.Journalled(j.GateStore, key) }

// Finish logs an admitted request's end, and keeps its reply. challenge is the hash of its challenge,
// or zero if it never had one. After an error the outcome is still known, and Flush writes it.
func (j *Journal) Finish(key string, challenge pulse.Hash, entry audit.Entry, reply Reply) error {
	return j.finish(&ending{key: key, event: reply.Outcome, challenge: challenge, entry: entry, reply: reply})
}

func (j *Journal) finish(e *ending) error {
	e.reply.ID, e.reply.Reason = e.entry.ID, Clip(e.reply.Reason)
	e.entry.Reason, e.unsettled = e.reply.Reason, AwaitsDelivery(e.reply.Outcome)
	j.unwritten = append(j.unwritten, e)
	return j.Flush()
}

func (j *Journal) write(e *ending) error {
	// A write can be reported as failed, and yet have been made.
	row, err := j.db.Request(e.key)
	if err != nil || row != nil && row.Sequence != 0 {
		return err
	}
	// No receipt may claim a dispatch without the signed evidence.
	if e.event.Dispatched() && e.entry.Act == nil {
		e.entry.Act, err = j.Consumed(e.key)
		if e.entry.Act == nil {
			return errors.Join(errors.New("cannot read the act's approval"), err)
		}
	}
	// The list comes first, so that no crash leaves an outcome unguarded.
	var known outcome.Outcome
	if e.unsettled {
		known = e.reply.Outcome
	}
	if err := j.setUnsettled(e.entry, known); err != nil {
		return err
	}
	detail, err := json.Marshal(e.reply)
	if err != nil {
		return err
	}
	return j.append(e.event, e.challenge, e.entry, storage.SealedReply(j.Sealer, e.key, detail))
}

// Recover gives a receipt to each request that a crash or a backup left without one.
// Call it before admitting any.
func (j *Journal) Recover(restored bool) error {
	if err := cmp.Or(j.listOldUnknowns(), j.Flush()); err != nil {
		return err
	}
	rows, err := j.db.UnfinishedRequests()
	if err != nil {
		return err
	}
	for _, row := range rows {
		if err := j.finishInterrupted(row, restored); err != nil {
			return err
		}
	}
	j.keepReserve()
	return nil
}

func (j *Journal) finishInterrupted(row storage.Request, restored bool) (err error) {
	e := &ending{key: row.Key}
	if err := json.Unmarshal(row.Detail, &e.entry); err != nil {
		return err
	}
	e.entry.Act, err = j.Consumed(row.Key)
	if e.entry.Act != nil {
		err = j.findDocuments(&e.entry)
	}
	switch {
	case err != nil:
		return err
	case e.entry.Act != nil:
		e.event, e.challenge = outcome.Unknown, e.entry.Act.Permit.ChallengeHash
		e.reply = Reply{Outcome: outcome.Unknown, Reason: "the workstation was interrupted after the approval, " +
			"so the act may have taken effect; it will never run again"}
	case restored:
		e.event = outcome.Lost
		e.reply = Reply{Outcome: outcome.Unknown, Reason: "the workstation was restored from a backup " +
			"made while this request waited, so the act may have been approved and taken effect since"}
	default:
		e.event = outcome.Withdrawn
		e.reply = Reply{Outcome: outcome.Withdrawn, Interrupted: true,
			Reason: "the workstation was interrupted before any approval, so nothing ran; ask again"}
	}
	if e.reply.Outcome == outcome.Unknown {
		e.reply.Lines, err = j.Batches.Interrupted(row.Key, restored, j.Now())
		if err != nil {
			return err
		}
	}
	if len(e.reply.Lines) > 0 {
		e.reply.Reason = e.reply.Lines.Summary() + "; " + e.reply.Reason
	}
	return j.finish(e)
}

// Ended returns the reply and the log entry of a request that is no longer under way.
func (j *Journal) Ended(key string) (reply Reply, entry audit.Entry, err error) {
	reply, entry, err = j.stored(key)
	if err == nil && reply.Outcome.Dispatched() {
		reply.Lines, err = j.Batches.Of(key)
	}
	return reply, entry, err
}

func (j *Journal) stored(key string) (reply Reply, entry audit.Entry, err error) {
	if j.findUnwritten(key) != nil {
		_ = j.Flush() // memory answers if that fails
	}
	found, foundErr := j.Finding(key)
	if e := j.findUnwritten(key); e != nil {
		reply = e.reply
		reply.Found = found
		return reply, e.entry, nil
	}
	row, err := j.db.Request(key)
	switch {
	case err != nil || foundErr != nil:
		return reply, entry, cmp.Or(err, foundErr)
	case row == nil:
		return reply, entry, ErrNoSuchRequest
	case row.Sequence == 0:
		// Its admission was reported as failed, and yet was written.
		if err := j.finishInterrupted(*row, false); err != nil {
			return reply, entry, err
		}
		return j.stored(key)
	}
	records, err := j.Records(row.Sequence, row.Sequence)
	if err != nil || len(records) == 0 {
		return reply, entry, errors.Join(fmt.Errorf("entry %d of the log cannot be read", row.Sequence), err)
	}
	reply, err = replyIn(*row, j.Sealer)
	reply.Receipt, reply.Found = row.Sequence, found
	return reply, records[0].Entry, err
}
