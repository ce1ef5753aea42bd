package integrity

import (
	"fmt"
	"maps"

	"github.com/go-json-experiment/json"

	"github.com/pulse-qr/pulse-qr/gate"
	"github.com/pulse-qr/pulse-qr/internal/storage/sqlstore"
	"github.com/pulse-qr/pulse-qr/internal/workstation/audit"
	"github.com/pulse-qr/pulse-qr/pulse"
)

// checkSpending holds each ticket in the gate's store to the log's tally, which it changes.
func checkSpending(db *sqlstore.DB, logged audit.Tally) error {
	if err := countUnfinished(db, &logged); err != nil {
		return err
	}
	var consumed audit.Tally
	for ticket, account := range logged.Tickets {
		lease, found, err := gate.StoredLease(db, ticket)
		switch {
		case err != nil:
			return err
		case !found || pulse.HashOf(lease.Terms.Ticket) != ticket ||
			pulse.HashOf(lease.Terms.Policy) != account.PolicyHash:
			return fmt.Errorf("ticket %s is not as the owner granted it", ticket.Tag())
		case account.Revoked && !lease.Revoked:
			return fmt.Errorf("the revoke of ticket %s is lost", ticket.Tag())
		case account.Counter > 0 && (lease.Pulse == nil || lease.Pulse.Counter < account.Counter):
			return fmt.Errorf("the pulse counter of ticket %s went back", ticket.Tag())
		case same(lease.Spent, account.Spent):
			continue
		}
		// A failed read can leave an approval spent with no act in its entry. The gate's own journal has those.
		if consumed.Tickets == nil {
			consumed, err = countConsumed(db, logged)
			if err != nil {
				return err
			}
		}
		if lease.Spent.Uses <= account.Spent.Uses || !same(lease.Spent, consumed.Tickets[ticket].Spent) {
			return fmt.Errorf("what ticket %s has spent does not agree with the signed log", ticket.Tag())
		}
	}
	return nil
}

func same(a, b pulse.Spending) bool { return a.Uses == b.Uses && maps.Equal(a.Amounts, b.Amounts) }

// countUnfinished adds the acts that have spent, and have no entry yet.
func countUnfinished(db *sqlstore.DB, tally *audit.Tally) error {
	unfinished, err := db.UnfinishedRequests()
	if err != nil {
		return err
	}
	for _, request := range unfinished {
		act, err := db.Get(gate.ActKeyPrefix + request.Key)
		if act != nil {
			err = countAct(tally, act)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// countConsumed tallies the gate's own record of every act, for the tickets in logged. It is slow.
func countConsumed(db *sqlstore.DB, logged audit.Tally) (audit.Tally, error) {
	tally := audit.Tally{Tickets: map[pulse.Hash]*audit.Account{}}
	for ticket, account := range logged.Tickets {
		tally.Tickets[ticket] = &audit.Account{AmendedBy: account.AmendedBy}
	}
	err := db.EachDocument(gate.ActKeyPrefix, func(act []byte) error { return countAct(&tally, act) })
	return tally, err
}

func countAct(tally *audit.Tally, act []byte) error {
	var use audit.Use
	if err := json.Unmarshal(act, &use); err != nil {
		return fmt.Errorf("the record of an act cannot be read: %w", err)
	}
	tally.Count(use)
	return nil
}
