package journal

import (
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
	// Receipt is the number of its log entry, or 0 if it has none.
	Receipt int64 `json:"-"`
	// Cause is the error behind a refusal, for a caller that words its remedy itself. It is not stored.
	Cause error `json:"-"`
}

// ErrNoSuchRequest means that the journal never admitted a request with that id.
var ErrNoSuchRequest = errors.New("this delegate has no request with that id here, so nothing ran under it")

// RequestKey names a delegate's request in the journal. Its route gets it as the idempotency key.
func (j *Journal) RequestKey(delegate pulse.PublicKey, id string) string {
	return pulse.Sum(fmt.Appendf(nil, "%s %s %s", j.Key.ID(), delegate, strings.TrimSpace(id))).String()[:32]
}

// Admit records a request before anything is done for it.
func (j *Journal) Admit(key string, entry audit.Entry) error {
	detail, err := json.Marshal(entry)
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

// Finish logs an admitted request's end, and keeps its reply, in one write.
// challenge is the hash of its challenge, or zero if it never had one.
func (j *Journal) Finish(key string, challenge pulse.Hash, entry audit.Entry, reply Reply) error {
	reply.ID, reply.Reason = entry.ID, Clip(reply.Reason)
	entry.Reason = reply.Reason
	detail, err := json.Marshal(reply)
	if err != nil {
		return err
	}
	return j.append(reply.Outcome, challenge, entry, storage.Request{Key: key, Detail: detail})
}

// FinishInterrupted gives a receipt to each request that a crash left without one. Call it before admitting any.
func (j *Journal) FinishInterrupted() error {
	rows, err := j.db.UnfinishedRequests()
	if err != nil {
		return err
	}
	for _, row := range rows {
		if err := j.finishInterrupted(row); err != nil {
			return err
		}
	}
	return nil
}

func (j *Journal) finishInterrupted(row storage.Request) (err error) {
	var entry audit.Entry
	if err := json.Unmarshal(row.Detail, &entry); err != nil {
		return err
	}
	entry.Act, err = j.Consumed(row.Key)
	if err != nil {
		return err
	}
	if entry.Act == nil {
		return j.Finish(row.Key, pulse.Hash{}, entry, Reply{
			Outcome: outcome.Withdrawn,
			Reason:  "the workstation was interrupted before any approval, so nothing ran; ask again under a new id",
		})
	}
	return j.Finish(row.Key, entry.Act.Permit.ChallengeHash, entry, Reply{
		Outcome: outcome.Unknown,
		Reason: "the workstation was interrupted after the approval, so the act may have taken effect; " +
			"it will never run again; find out with: pulse-qr-agent reconcile " + entry.ID,
	})
}

// Ended returns the reply and the log entry of a request that is no longer under way.
func (j *Journal) Ended(key string) (reply Reply, entry audit.Entry, err error) {
	row, err := j.db.Request(key)
	switch {
	case err != nil:
		return reply, entry, err
	case row == nil:
		return reply, entry, ErrNoSuchRequest
	case row.Sequence == 0:
		// Its receipt could not be written when it ended.
		if err := j.finishInterrupted(*row); err != nil {
			return reply, entry, err
		}
		return j.Ended(key)
	}
	records, err := j.Records(row.Sequence, row.Sequence)
	if err != nil || len(records) == 0 {
		return reply, entry, errors.Join(fmt.Errorf("entry %d of the log cannot be read", row.Sequence), err)
	}
	err = json.Unmarshal(row.Detail, &reply)
	reply.Receipt = row.Sequence
	return reply, records[0].Entry, err
}
