package workstation

import (
	"errors"
	"time"

	"github.com/pulse-qr/pulse-qr/gate"
	"github.com/pulse-qr/pulse-qr/internal/act/outcome"
	"github.com/pulse-qr/pulse-qr/internal/link/message"
	"github.com/pulse-qr/pulse-qr/pulse"
)

const (
	// An act of up to shortAct bytes has the default time. Past that, the owner gets a second for each
	// readingPace bytes, which is slower than any link.
	shortAct       = 2 << 10
	readingPace    = 20
	longestReading = time.Hour
	// In a list, each further act adds this much to the time of all, besides what its size does.
	anotherAct = 15 * time.Second

	// longestChallenge keeps the phone's estimate of the gate's clock well within a pulse's window.
	longestChallenge = 5 * time.Minute
	// shortestChallenge is the least that is worth a fresh challenge. Less is added to the one before.
	shortestChallenge = 20 * time.Second
)

// readingTime is how long the owner has for a request, from when its turn comes.
func (r *request) readingTime() time.Duration {
	size := int64(len(r.payload)+len(r.documents.list.Encode())) + r.documents.list.TextBytes()
	extra := time.Duration(max(0, size-shortAct)/readingPace) * time.Second
	return min(gate.DefaultChallengeLife+extra, longestReading)
}

// allowForReading gives each request of a list the time to read them all, unless it has a deadline of its own.
func allowForReading(list []*request) {
	all := gate.DefaultChallengeLife - anotherAct
	for _, r := range list {
		all += r.readingTime() - gate.DefaultChallengeLife + anotherAct
	}
	for _, r := range list {
		if r.allottedAt != 0 && len(list) > 1 {
			allowed := r.allottedAt + pulse.Millis(min(all, longestReading).Milliseconds())
			r.endsAt = max(r.endsAt, min(allowed, r.ticketEndsAt))
		}
	}
}

// nextChallengeLife gives a request its deadline if it has none, and says
// how long its next challenge lives and whether that is its last.
func (r *request) nextChallengeLife(now pulse.Millis) (life time.Duration, last bool) {
	if r.endsAt == 0 {
		r.allottedAt, r.endsAt = now, now+pulse.Millis(r.readingTime().Milliseconds())
		if r.Group != nil {
			r.endsAt += pulse.Millis(anotherAct.Milliseconds()) * pulse.Millis(len(r.Group.members)-1)
		}
	}
	life, left := min(r.readingTime(), longestChallenge), (r.endsAt - now).Duration()
	if r.Group != nil || r.shownAmong > 1 {
		life = longestChallenge
	}
	if left < life+shortestChallenge {
		return max(left, time.Millisecond), true
	}
	return life, false
}

var errNotApproved = endsAs(outcome.Silent,
	errors.New("the owner did not approve in time; ask again when they are at the workstation"))

// renewIfLapsed gives the request on show a fresh challenge, which the delegate
// signs again. No approval of the old one serves for it.
func (u *unlocked) renewIfLapsed(r *request) error {
	now, old := u.config.now(), r.challenge
	if r.allottedAt != 0 && r.waitsForRunning() {
		// It may need approving again, and its time for that starts when those before it have ended.
		r.endsAt = max(r.endsAt, min(now+pulse.Millis(gate.DefaultChallengeLife.Milliseconds()), r.ticketEndsAt))
	}
	switch {
	case now < old.ExpiresAt:
		return nil
	case now >= r.endsAt:
		return errNotApproved
	}
	u.paired.gate.Withdraw(old)
	u.queue.remember(r)
	if u.paired.proposal != nil {
		u.queue.putBack(r, u.config.Uptime()) // so that no long wait keeps a ticket off the monitor
	} else if err := u.openChallenge(r); err != nil {
		return err
	}
	r.lapsed = append(r.lapsed, old)
	u.monitor.reports.note(old, outcome.Silent, r.shownAmong)
	return nil
}

// takeLateDenial lets an owner who has read for long deny without scanning
// again. It reports whether the denial is theirs, of one of r's lapsed challenges.
func (u *unlocked) takeLateDenial(r *request, m *message.Denial) bool {
	for _, old := range r.lapsed {
		denial := m.Rebuild(r.policy, old)
		if m.Challenge != message.HintOf(denial.ChallengeHash) || pulse.Verify(u.paired.owner, denial) != nil {
			continue
		}
		// The receipt names the challenge that was denied.
		u.paired.gate.Withdraw(r.challenge)
		r.challenge = old
		r.denial.Store(&denial)
		u.finish(r, denied)
		return true
	}
	return false
}
