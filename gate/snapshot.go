package gate

import (
	"sync"

	"github.com/pulse-qr/pulse-qr/pulse"
)

// Snapshot is [Gate.Lease] without a wait for the store, for screens. It has the ticket as the gate
// last read or wrote it, with any revoke or newer pulse since. It reports false if the gate has done neither.
func (g *Gate) Snapshot(ticket pulse.Hash) (Lease, bool) {
	lease, known := g.snapshots.get(ticket)
	return g.fences.overlay(ticket, lease), known
}

// snapshots are the leases last seen in the store. No decision is made from them.
type snapshots struct {
	mu       sync.Mutex
	byTicket map[pulse.Hash]snapshot
}

type snapshot struct {
	lease    Lease
	revision uint64
}

func (s *snapshots) get(ticket pulse.Hash) (Lease, bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	seen, known := s.byTicket[ticket]
	return seen.lease, known
}

// keep ignores a reading that a later write has overtaken.
func (s *snapshots) keep(leases map[pulse.Hash]snapshot) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.byTicket == nil {
		s.byTicket = map[pulse.Hash]snapshot{}
	}
	for ticket, seen := range leases {
		if seen.revision >= s.byTicket[ticket].revision {
			s.byTicket[ticket] = seen
		}
	}
}
