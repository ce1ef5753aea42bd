package audit

import (
	"errors"
	"fmt"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/pulse-qr/pulse-qr/internal/storage"
	"github.com/pulse-qr/pulse-qr/pulse"
)

// Tally is what the log's first Length entries say of the tickets since the last pairing or reset.
// The zero Tally stands before the first entry.
type Tally struct {
	Length  int64                   `json:"length"`
	Head    pulse.Hash              `json:"head"`
	Tickets map[pulse.Hash]*Account `json:"tickets"`
}

// Account is one ticket's part of a Tally.
type Account struct {
	PolicyHash pulse.Hash     `json:"policyHash"`
	Spent      pulse.Spending `json:"spent"`
	// Counter is the highest of any pulse that was used.
	Counter int64 `json:"counter"`
	Revoked bool  `json:"revoked"`
	// AmendedBy is the ticket that took over this one's spending.
	AmendedBy pulse.Hash `json:"amendedBy,omitzero"`
}

// Use is the part of a gate.Act that counts against a ticket. It reads faster than the whole.
type Use struct {
	Challenge struct {
		TicketHash pulse.Hash `json:"ticketHash"`
		Route      string     `json:"route"`
		Amount     int64      `json:"amount"`
	} `json:"challenge"`
	Pulse struct {
		Counter int64 `json:"counter"`
	} `json:"pulse"`
}

// Count adds an act, unless its ticket has ended. One that ran long may be logged after its ticket
// was amended, so it counts against the amendments too.
func (t *Tally) Count(use Use) {
	account := t.Tickets[use.Challenge.TicketHash]
	if account != nil {
		account.Counter = max(account.Counter, use.Pulse.Counter)
	}
	for ; account != nil; account = t.Tickets[account.AmendedBy] {
		count(&account.Spent, use.Challenge.Route, use.Challenge.Amount)
	}
}

type talliedLink struct {
	receipt pulse.Receipt
	hash    pulse.Hash
	entry   struct {
		Act   *Use `json:"act"`
		Terms *struct {
			Ticket pulse.Ticket `json:"ticket"`
			Policy pulse.Policy `json:"policy"`
		} `json:"terms"`
		Revoke *pulse.Revoke `json:"revoke"`
	}
	fault error
}

// Advance takes in the entries up to end. Their hashes must lead to that checkpoint, whose one
// signature then vouches for every byte. After an error the tally is of no use.
func (t *Tally) Advance(db storage.Database, end pulse.Checkpoint) error {
	if end != (pulse.Checkpoint{}) && pulse.Verify(end.ExecutorKey, end) != nil {
		return errors.New("the log's checkpoint is damaged")
	}
	for first, last := range pages(t.Length+1, end.ChainLength) {
		links, err := db.Links(first, last)
		if err != nil {
			return err
		}
		read := make([]talliedLink, len(links))
		inParallel(len(links), func(i int) { read[i].fault = read[i].parse(links[i]) })
		for _, link := range read {
			if link.fault != nil || link.receipt.Sequence != t.Length+1 {
				return fmt.Errorf("entry %d of the log is damaged or missing", t.Length+1)
			}
			if link.receipt.Previous != t.Head {
				return fmt.Errorf("entry %d of the log, or the one before, is damaged", t.Length+1)
			}
			t.take(link)
		}
	}
	if t.Length != end.ChainLength || t.Head != end.ChainHead {
		return errors.New("the log's last entry is damaged or missing")
	}
	return nil
}

func (l *talliedLink) parse(link storage.Link) error {
	if err := errors.Join(json.Unmarshal(link.Receipt, &l.receipt), json.Unmarshal(link.Entry, &l.entry)); err != nil {
		return err
	}
	l.hash = hashOfText(link.Receipt)
	if hashOfText(link.Entry) != l.receipt.EntryHash || l.receipt.Sequence != link.Sequence {
		return errors.New("it is not what its receipt signs")
	}
	return nil
}

func hashOfText(text []byte) pulse.Hash { return pulse.HashOf(jsontext.Value(text)) }

func (t *Tally) take(link talliedLink) {
	t.Length, t.Head = link.receipt.Sequence, link.hash
	if t.Tickets == nil || endsEveryTicket(Record{Receipt: link.receipt}.Outcome()) {
		t.Tickets = map[pulse.Hash]*Account{}
	}
	switch e := link.entry; {
	case e.Act != nil:
		t.Count(*e.Act)
	case e.Terms != nil && t.Tickets[e.Terms.Policy.TicketHash] == nil:
		account := &Account{PolicyHash: pulse.HashOf(e.Terms.Policy)}
		if old := t.Tickets[e.Terms.Ticket.Amends]; old != nil {
			account.Spent, old.AmendedBy, old.Revoked = old.Spent.Clone(), e.Terms.Policy.TicketHash, true
		}
		t.Tickets[e.Terms.Policy.TicketHash] = account
	case e.Revoke != nil && t.Tickets[e.Revoke.TicketHash] != nil:
		t.Tickets[e.Revoke.TicketHash].Revoked = true
	}
}
