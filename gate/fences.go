package gate

import (
	"fmt"
	"sync"
	"time"

	"github.com/pulse-qr/pulse-qr/pulse"
)

// fences hold revokes, stops and the newest pulses in memory from the moment they arrive, so that
// they block an act even before they are stored. The lock is never held during a call to the store,
// so a slow disk cannot delay a revoke.
type fences struct {
	clock func() time.Time

	mu        sync.Mutex
	clockMark pulse.Millis
	session   pulse.Nonce // zero while stopped
	receiving bool
	stops     int // lets Connect notice a Stop or Disconnect that overtook it
	revoked   map[pulse.Hash]bool
	newest    map[pulse.Hash]pulse.Pulse // by ticket; each was authentic and fresh when it arrived
	open      map[pulse.Hash]openChallenge
}

type openChallenge struct {
	reference string
	expiresAt pulse.Millis
}

// observe reads the clock, and fails if it is behind a stored mark or any earlier reading.
func (f *fences) observe(storedMark pulse.Millis) (pulse.Millis, error) {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.clockMark = max(f.clockMark, storedMark)
	return f.observeLocked()
}

func (f *fences) observeLocked() (pulse.Millis, error) {
	now := pulse.MillisOf(f.clock())
	if now < f.clockMark {
		return 0, fmt.Errorf("%w: it is %v behind a time the gate has seen; "+
			"set it right or wait, or reset the gate, which ends every ticket",
			ErrClockRollback, (f.clockMark - now).Duration())
	}
	f.clockMark = now
	return now, nil
}

func (f *fences) isReceiving() bool {
	f.mu.Lock()
	defer f.mu.Unlock()
	return f.receiving
}

// stop ends the session and closes every challenge. It returns the number of stops so far, by which
// start can tell whether another stop came in between.
func (f *fences) stop() int {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.session, f.receiving = pulse.Nonce{}, false
	clear(f.open)
	f.stops++
	return f.stops
}

func (f *fences) start(session pulse.Nonce, stops int) error {
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.stops != stops {
		return errNoSession
	}
	f.session, f.receiving = session, true
	return nil
}

func (f *fences) closeReception() {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.receiving = false
	f.stops++
}

func (f *fences) revoke(ticket pulse.Hash) {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.revoked[ticket] = true
}

// hear records an authentic pulse as its ticket's newest, if it is fresh and for this session. From
// then on, no act can run under an older pulse.
func (f *fences) hear(p pulse.Pulse) error {
	f.mu.Lock()
	defer f.mu.Unlock()
	now, err := f.observeLocked()
	if err != nil {
		return err
	}
	if !f.receiving {
		return errNotReceiving
	}
	newest := f.newest[p.TicketHash]
	if newest.Signature == p.Signature {
		// The very same pulse may come again, in case its write failed.
		return checkFresh(p, f.session, now)
	}
	if err := checkNewest(p, newest.Counter, f.session, now); err != nil {
		return err
	}
	f.newest[p.TicketHash] = p
	return nil
}

// overlay adds to a stored lease what the store may not know yet.
func (f *fences) overlay(ticket pulse.Hash, lease Lease) Lease {
	f.mu.Lock()
	defer f.mu.Unlock()
	return f.overlayLocked(ticket, lease)
}

func (f *fences) overlayLocked(ticket pulse.Hash, lease Lease) Lease {
	lease.Revoked = lease.Revoked || f.revoked[ticket]
	lease.superseded = f.newest[ticket].Counter > lease.highWater()
	if lease.Session != f.session {
		lease.Session = pulse.Nonce{}
	}
	return lease
}

// pass is the last check before an act. It holds the lock throughout, so it sees every fence and
// the clock at one instant.
func (f *fences) pass(lease Lease, deadline pulse.Millis) error {
	f.mu.Lock()
	defer f.mu.Unlock()
	now, err := f.observeLocked()
	if err != nil {
		return err
	}
	lease = f.overlayLocked(lease.Terms.Policy.TicketHash, lease)
	if err := lease.Over(now); err != nil {
		return err
	}
	if f.session == (pulse.Nonce{}) {
		return errNoSession
	}
	if err := lease.checkWindow(now); err != nil {
		return err
	}
	if now >= deadline {
		return silent("the approval's or the request's deadline has passed; ask and approve again")
	}
	return nil
}

func (f *fences) openChallenge(challenge pulse.Challenge, reference string) error {
	f.mu.Lock()
	defer f.mu.Unlock()
	for hash, open := range f.open {
		if open.expiresAt <= f.clockMark {
			delete(f.open, hash)
		}
	}
	if len(f.open) >= MaxOpenChallenges {
		return fmt.Errorf("%d challenges are already open; withdraw some, or let them lapse", MaxOpenChallenges)
	}
	f.open[pulse.HashOf(challenge)] = openChallenge{reference, challenge.ExpiresAt}
	return nil
}

func (f *fences) reference(challenge pulse.Hash) (reference string, open bool) {
	f.mu.Lock()
	defer f.mu.Unlock()
	found, open := f.open[challenge]
	return found.reference, open
}

// closeChallenge closes a challenge, and reports whether it was open.
func (f *fences) closeChallenge(challenge pulse.Hash) bool {
	f.mu.Lock()
	defer f.mu.Unlock()
	_, open := f.open[challenge]
	delete(f.open, challenge)
	return open
}
