package gate

import (
	"github.com/pulse-qr/pulse-qr/internal/storage/transaction"
	"github.com/pulse-qr/pulse-qr/pulse"
)

// ActKeyPrefix starts the key of each [Act] in a [Store]. A write of such a key spends budget.
const ActKeyPrefix = "gate/act/"

// StoredLease reads a ticket as the store has it, without a gate, so that it can be compared with a log.
func StoredLease(store Store, ticket pulse.Hash) (lease Lease, found bool, err error) {
	var stored record
	found, err = transaction.Get(store, ticketKey(ticket), &stored)
	return stored.Lease, found, err
}
