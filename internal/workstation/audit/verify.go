package audit

import (
	"bufio"
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"runtime"
	"slices"
	"sync"

	"github.com/go-json-experiment/json"

	"github.com/pulse-qr/pulse-qr/gate"
	"github.com/pulse-qr/pulse-qr/internal/act/outcome"
	"github.com/pulse-qr/pulse-qr/internal/act/phonekind"
	"github.com/pulse-qr/pulse-qr/pulse"
)

// MaxLineBytes is room for the largest payload, outputs and documents, with every byte escaped.
const MaxLineBytes = 28 << 20

// batchBytes bounds the lines that are checked at once.
const batchBytes = 2 << 20

// Report is what a verified log says of itself.
type Report struct {
	End    pulse.Checkpoint
	Acts   int64
	Owners []pulse.PublicKey
	// Phones has each owner's kind of phone, by the id of its key.
	Phones  map[pulse.Hash]phonekind.Kind
	Tickets []TicketReport
}

// Verify checks an export against the executor's public key. With owners given,
// it also refuses a log that names any other owner.
func Verify(from io.Reader, executor pulse.PublicKey, owners []pulse.PublicKey) (Report, error) {
	lines := bufio.NewScanner(from)
	lines.Buffer(nil, MaxLineBytes)
	v := verifier{executor: executor, pinned: owners, used: map[pulse.Hash]bool{}, replay: newReplay()}
	v.Phones = map[pulse.Hash]phonekind.Kind{}
	var batch [][]byte
	size := 0
	for lines.Scan() {
		var err error
		switch line := bytes.TrimSpace(lines.Bytes()); {
		case len(line) == 0:
		case v.End.ChainLength == 0:
			err = v.takeCheckpoint(line)
		default:
			batch = append(batch, bytes.Clone(line))
			size += len(line)
			if len(batch) == pageSize || size > batchBytes {
				err, batch, size = v.takeRecords(batch), nil, 0
			}
		}
		if err != nil {
			return Report{}, err
		}
	}
	if err := lines.Err(); errors.Is(err, bufio.ErrTooLong) {
		return Report{}, fmt.Errorf("cannot read the log, whose lines are at most %d bytes: %w", MaxLineBytes, err)
	} else if err != nil {
		return Report{}, err
	}
	switch err := v.takeRecords(batch); {
	case err != nil:
		return Report{}, err
	case v.End.ChainLength == 0:
		return Report{}, errors.New("the log is empty")
	case v.length != v.End.ChainLength:
		return Report{}, fmt.Errorf("the log has %d entries, and its signed checkpoint says %d: "+
			"entries were removed from its end, or added", v.length, v.End.ChainLength)
	case v.head != v.End.ChainHead:
		return Report{}, errors.New("the last entry is not the one that the checkpoint signs")
	}
	if err := v.replay.checkCounters(); err != nil {
		return Report{}, err
	}
	v.Tickets = v.replay.report()
	return v.Report, nil
}

type verifier struct {
	Report
	executor pulse.PublicKey
	pinned   []pulse.PublicKey
	used     map[pulse.Hash]bool // the challenges of the acts so far
	replay   *replay
	length   int64
	head     pulse.Hash
}

func (v *verifier) takeCheckpoint(line []byte) (err error) {
	v.End, err = pulse.Parse[pulse.Checkpoint](line)
	if err != nil {
		return fmt.Errorf("the first line is not a checkpoint; "+
			"only the JSON Lines of `log export` can be verified: %w", err)
	}
	if err := pulse.Verify(v.executor, v.End); err != nil {
		return fmt.Errorf("the checkpoint is not signed by this executor's key: %w", err)
	}
	return nil
}

// takeRecords checks signatures on every core, and the links between records in order.
func (v *verifier) takeRecords(lines [][]byte) error {
	records, hashes, faults := make([]Record, len(lines)), make([]pulse.Hash, len(lines)), make([]error, len(lines))
	inParallel(len(lines), func(i int) {
		var line exportedRecord
		faults[i] = json.Unmarshal(lines[i], &line, json.RejectUnknownMembers(true))
		records[i], faults[i] = line.Record, cmp.Or(faults[i], line.checkOutput(), line.checkTexts())
		if faults[i] == nil {
			faults[i], hashes[i] = v.checkReceipt(records[i]), pulse.HashOf(records[i].Receipt)
		}
	})
	first, known := v.length+1, make([][]pulse.PublicKey, len(lines))
	for i, record := range records {
		faults[i] = cmp.Or(faults[i], v.link(record, hashes[i]))
		known[i] = v.Owners
	}
	inParallel(len(lines), func(i int) {
		faults[i] = cmp.Or(faults[i], checkAct(records[i], known[i]), checkOwnersWord(records[i].Entry, known[i]))
		faults[i] = cmp.Or(faults[i], v.checkAssertion(records[i].Entry.Act))
	})
	for i, record := range records {
		if err := cmp.Or(faults[i], v.replay.take(record)); err != nil {
			return fmt.Errorf("entry %d: %w", first+int64(i), err)
		}
	}
	return nil
}

func (v *verifier) checkReceipt(r Record) error {
	if err := pulse.Verify(v.executor, r.Receipt); err != nil {
		return fmt.Errorf("its receipt was edited: %w", err)
	}
	if r.Receipt.EntryHash != pulse.HashOf(r.Entry) {
		return errors.New("it was edited: it is not what its receipt signs")
	}
	return nil
}

func (v *verifier) link(r Record, hash pulse.Hash) error {
	previous := v.head
	v.length, v.head = v.length+1, hash
	switch {
	case r.Receipt.Sequence != v.length:
		return fmt.Errorf("it was removed or moved: entry %d stands in its place", r.Receipt.Sequence)
	case r.Receipt.Previous != previous:
		return errors.New("it does not follow from the entry before it")
	case r.Entry.Act != nil && v.used[r.Receipt.Subject]:
		return errors.New("its approval was already used by an earlier entry")
	case r.Entry.Act != nil:
		v.Acts, v.used[r.Receipt.Subject] = v.Acts+1, true
	case r.Outcome() == outcome.Paired && len(v.pinned) > 0 && !slices.Contains(v.pinned, r.Entry.Owner):
		return fmt.Errorf("it pairs owner %s, whose key was not given", r.Entry.Owner)
	case r.Outcome() == outcome.Paired && !slices.Contains(v.Owners, r.Entry.Owner):
		v.Owners, v.Phones[r.Entry.Owner.ID()] = append(v.Owners, r.Entry.Owner), r.Entry.Phone
	case r.Outcome() == outcome.Paired && v.Phones[r.Entry.Owner.ID()] != r.Entry.Phone:
		return errors.New("it pairs an earlier owner's key with another passkey or kind of phone")
	}
	return nil
}

// checkAssertion holds an act to the passkey that its owner paired with, if any.
func (v *verifier) checkAssertion(act *gate.Act) error {
	if act == nil {
		return nil
	}
	return gate.CheckAssertion(v.Phones[act.Permit.Issuer].Passkey, act.Permit.ChallengeHash, act.Assertion)
}

// checkAct holds the executor to the owner's and the delegate's signatures, which it cannot make.
func checkAct(r Record, owners []pulse.PublicKey) error {
	act := r.Entry.Act
	if act == nil {
		if r.Outcome().Dispatched() {
			return errors.New("it records a dispatch with no permit")
		}
		return nil
	}
	challenge := pulse.HashOf(act.Challenge)
	owner := ownerWithID(owners, act.Permit.Issuer)
	switch {
	case pulse.Verify(owner, act.Permit) != nil || pulse.Verify(owner, act.Pulse) != nil:
		return errors.New("its permit and pulse are not signed by a paired owner")
	case pulse.Verify(r.Entry.DelegateKey, act.Request) != nil || act.Request.ChallengeHash != challenge:
		return errors.New("its request is not signed by its delegate")
	case act.Permit.ChallengeHash != challenge || r.Receipt.Subject != challenge ||
		act.Pulse.Binding != act.Permit.Binding || act.Pulse.Session != act.Challenge.Session ||
		act.Permit.Executor != r.Receipt.Executor:
		return errors.New("its permit or pulse is for another act")
	case act.Challenge.PayloadHash != pulse.Sum([]byte(r.Entry.Payload)) || act.Challenge.Route != r.Entry.Route:
		return errors.New("its payload is not the one that the owner approved")
	case act.Challenge.DocumentsHash != r.Entry.DocumentsHash():
		return errors.New("its documents are not the ones that the owner approved")
	case act.Pulse.Failing() || act.ConsumedAt < act.Pulse.IssuedAt ||
		act.ConsumedAt >= min(act.Pulse.Deadline(), act.Permit.ExpiresAt):
		return errors.New("it was consumed outside its pulse's window")
	}
	return nil
}

// checkOwnersWord checks the signatures on a ticket, a revoke or a denial.
func checkOwnersWord(e Entry, owners []pulse.PublicKey) error {
	if e.Terms != nil {
		owner := ownerWithID(owners, e.Terms.Ticket.Issuer)
		if pulse.Verify(owner, e.Terms.Ticket) != nil || pulse.Verify(owner, e.Terms.Policy) != nil {
			return errors.New("its ticket and policy are not signed by a paired owner")
		}
	}
	if e.Revoke != nil && pulse.Verify(ownerWithID(owners, e.Revoke.Issuer), *e.Revoke) != nil {
		return errors.New("its revoke is not signed by a paired owner")
	}
	if e.Denial != nil && pulse.Verify(ownerWithID(owners, e.Denial.Issuer), *e.Denial) != nil {
		return errors.New("its denial is not signed by a paired owner")
	}
	return nil
}

// ownerWithID returns the zero key, which verifies nothing, if there is no such owner.
func ownerWithID(owners []pulse.PublicKey, id pulse.Hash) pulse.PublicKey {
	if i := slices.IndexFunc(owners, func(key pulse.PublicKey) bool { return key.ID() == id }); i >= 0 {
		return owners[i]
	}
	return pulse.PublicKey{}
}

func inParallel(count int, step func(i int)) {
	var workers sync.WaitGroup
	stride := runtime.GOMAXPROCS(0)
	for first := range stride {
		workers.Go(func() {
			for i := first; i < count; i += stride {
				step(i)
			}
		})
	}
	workers.Wait()
}
