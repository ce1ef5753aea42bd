package phone

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/pulse-qr/pulse-qr/internal/act/outcome"
	"github.com/pulse-qr/pulse-qr/internal/act/payload"
	"github.com/pulse-qr/pulse-qr/internal/link/message"
	"github.com/pulse-qr/pulse-qr/owner"
	"github.com/pulse-qr/pulse-qr/pulse"
	"github.com/pulse-qr/pulse-qr/qrwire"
)

const (
	pulseEvery    = 500 * time.Millisecond
	countdownTick = 100 * time.Millisecond
	// leastTimeLeft is what it takes to turn the phone to the webcam, and for the gate to act.
	leastTimeLeft = 3 * time.Second
)

// Stage is where an act stands on the phone.
type Stage int

// The stages of an act. An approval that runs out goes back to Reviewing.
const (
	Reviewing Stage = iota
	Approved
	Denied
	Ended // the workstation no longer waits for it
)

type act struct {
	station   *station
	ticket    *ticket
	challenge pulse.Challenge
	hash      pulse.Hash
	id        pulse.Hash   // the hash of the first challenge under which the phone saw it
	endsAt    pulse.Millis // the request's deadline, by the workstation's unsigned word
	documents documents
	showing   showing
	decision  Decision
	form      payload.Form
	parsed    payload.Act
	earlier   *Decision

	stage    Stage
	read     bool // the owner has had all of its overview in view
	reserved bool // the ticket's budget and uses already count it
	denied   bool // the owner denied it; this outlasts the stage Denied
	lapsed   bool // an approval ran out unanswered
	running  bool // the workstation has started it, and has not yet told its outcome
	outcome  outcome.Outcome
	approval pulse.Approval
	pulsedAt time.Duration
	look     qrwire.Look // where the approval starts
}

func (a *act) tag() pulse.Tag { return a.hash.Tag() }

func (p *Phone) heartbeatPasses(held owner.Holding) bool {
	if !held.Policy.Heartbeat.Required() {
		return false
	}
	sample, ok := p.sensor.Latest()
	return ok && sample.Passes(held.Band) && p.sensor.Source() == held.Policy.Heartbeat.Source
}

// beginAct checks a challenge and makes it the task.
func (p *Phone) beginAct(s *station, m *message.Challenge) error {
	if !m.Belongs(*s.hear) {
		return nil
	}
	i := slices.IndexFunc(s.Tickets, func(t *ticket) bool { return t.Hash.Tag() == s.hear.Ticket })
	if i < 0 {
		return owner.ErrUnknownTicket
	}
	t := s.Tickets[i]
	if t.holding.Revoked {
		return p.beginRevoking(s, t, s.hear.Open)
	}
	a, err := p.checkChallenge(s, t, m)
	if err == nil {
		p.task = a
	}
	return err
}

// checkChallenge derives the hashes and the amount from the payload and the list that
// the owner will read, so that what is shown is what gets signed.
func (p *Phone) checkChallenge(s *station, t *ticket, m *message.Challenge) (*act, error) {
	form, granted := t.form(m.Route)
	if !granted {
		return nil, fmt.Errorf("the ticket has no route %s, so this request is refused", payload.Quote(m.Route))
	}
	parsed, err := form.Parse(m.Payload)
	if err != nil {
		return nil, fmt.Errorf("this request does not fit its route, so it is refused: %w", err)
	}
	challenge := m.Rebuild(*s.hear, t.Hash, parsed.Amount)
	a := &act{station: s, ticket: t, challenge: challenge, hash: pulse.HashOf(challenge), form: form, parsed: parsed}
	if a.tag() != s.hear.Open || pulse.Verify(s.Key, challenge) != nil {
		return nil, errors.New("this request is not signed by the workstation, so it is refused")
	}
	a.id, a.endsAt = a.hash, max(m.EndsAt, challenge.ExpiresAt)
	a.documents = documents{list: m.List, key: m.BulkKey}
	a.decision = Decision{
		WorkstationKey: s.Key, Workstation: s.Name, Delegate: t.Delegate,
		Route: form.Route, Practice: form.Practice, Lines: parsed.Lines, Batch: parsed.Batch,
		Challenge: a.hash, Ticket: t.Hash, MinorUnits: parsed.Amount,
	}
	if form.HasAmount() {
		a.decision.Amount = form.FormatAmount(parsed.Amount)
	}
	a.reserved, err = p.owner.Reserved(challenge)
	if err != nil {
		return nil, err
	}
	a.earlier, err = decodeDecision(p.state.LastDecisionOn(challenge.PayloadHash, a.hash))
	return a, err
}

// A workstation asks only for what its own count allows, so unused approvals are always the cause.
var errNoRoom = errors.New("too little of the ticket is left on this phone, which counts every approval, " +
	"also one that was never used; deny this, and have the ticket renewed")

func (a *act) lacksRoom() bool {
	held := a.ticket.holding
	_, err := held.Spent.After(held.Ticket, a.form.Route, a.parsed.Amount)
	return err != nil && !a.reserved
}

// checkTimeLeft spares the ticket an approval that would come too late, and never be refunded.
func (p *Phone) checkTimeLeft(a *act) error {
	s := a.station
	unseen := p.config.Uptime() - s.heardAt
	left := (a.challenge.ExpiresAt - s.hear.IssuedAt).Duration() - unseen
	switch {
	case a.stage != Reviewing:
		return nil
	case left < leastTimeLeft && a.renewable():
		return errNeedsFreshChallenge
	case left < leastTimeLeft:
		return errors.New("too little time is left for an approval to reach the workstation; it must be asked again")
	case left-unseen/12 < leastTimeLeft: // its clock may have been slewed meanwhile
		return errors.New("time may be nearly up; point the phone at the workstation again")
	}
	return nil
}

func (p *Phone) checkApprovable(a *act) error {
	if p.awaitsFreshChallenge(a) {
		return cmp.Or(a.documents.checkWhole(), errNeedsFreshChallenge)
	}
	if err := cmp.Or(p.checkOpen(a.station, a.tag()), a.documents.checkWhole()); err != nil {
		return err
	}
	if a.lacksRoom() {
		return errNoRoom
	}
	if err := p.checkTimeLeft(a); err != nil {
		return err
	}
	held := a.ticket.holding
	if held.Policy.Heartbeat.Required() && !p.heartbeatPasses(held) {
		return errors.New("this ticket needs a heartbeat within your band, from a strap with skin contact")
	}
	return nil
}

func (p *Phone) onAct(id pulse.Hash, event func(*act) error) error {
	return p.whenUnlocked(func() error {
		if a, ok := p.task.(*act); ok && a.id == id && a.stage != Ended {
			return event(a)
		}
		return errors.New("that request is no longer waiting")
	})
}

// ErrUnread is Approve's answer until MarkRead, and Grant's until MarkTermsRead.
var ErrUnread = errors.New("read this to its end before you agree to it")

// MarkRead records that the act's overview, to its last line, has been on the screen.
// It does nothing unless id is the act on show, with all its documents in.
func (p *Phone) MarkRead(id pulse.Hash) {
	p.event(func() {
		if a, ok := p.task.(*act); ok && a.id == id && a.documents.bundle != nil {
			a.read = true
		}
	})
}

// Approve signs the permit for the act on the screen, and shows it with a pulse that keeps renewing.
// The act must have been read, and what is not shown acknowledged; see MarkRead and Acknowledge.
func (p *Phone) Approve(id pulse.Hash) error {
	return p.onAct(id, func(a *act) error {
		if a.stage != Reviewing {
			return errors.New("this request is already answered")
		}
		if err := p.checkApprovable(a); err != nil {
			return err
		}
		if !a.read {
			return ErrUnread
		}
		if a.documents.unacknowledged() {
			return ErrUnacknowledged
		}
		if err := p.checkFreshUnlock(); err != nil {
			return err
		}
		permit, revokes, err := p.owner.Permit(a.challenge, p.clock(a.station))
		if err != nil {
			return err
		}
		a.reserved = true
		if err := cmp.Or(p.refreshTicket(a.ticket), p.recordDecision(a, true)); err != nil {
			return err
		}
		a.look = a.station.look
		if a.lapsed {
			a.look = 0 // the last one may have gone unread, so search widely at once
		}
		a.stage, a.lapsed, a.approval = Approved, false, pulse.Approval{Permit: permit, Revokes: revokes}
		return nil
	})
}

// Deny shows a signed refusal. It also takes back an approval that the workstation has not yet scanned.
func (p *Phone) Deny(id pulse.Hash) error { return p.onAct(id, p.deny) }

func (p *Phone) deny(a *act) error {
	a.stage, a.denied, p.screen = Denied, true, screen{}
	denial, err := p.owner.Deny(a.challenge)
	if err != nil {
		return err
	}
	packed := message.NewDenial(denial)
	packed.NoRoom = a.lacksRoom()
	return cmp.Or(p.screen.show(a.station.channel, packed, a.station.look), p.recordDecision(a, false))
}

// renewAct issues the next pulse of an approval when it is due, and takes down a code that is no longer valid.
func (p *Phone) renewAct(a *act) {
	s, uptime := a.station, p.config.Uptime()
	now := p.clock(s)()
	over := s.RolledBack || s.hear != nil && (s.hear.Open != a.tag() || now >= a.challenge.ExpiresAt)
	switch {
	case a.stage == Ended:
		return
	case over && !p.awaitsFreshChallenge(a):
		a.stage, p.screen = Ended, screen{}
		return
	case a.stage != Approved:
		return
	case s.hear == nil:
		p.screen = screen{} // paused until the workstation's time is known again
		return
	case now >= a.approval.Permit.ExpiresAt:
		a.stage, a.lapsed, p.screen = Reviewing, true, screen{}
		return
	}
	shown := a.approval.Pulse
	heartbeatChanged := shown.Heartbeat != nil && shown.Heartbeat.Passed != p.heartbeatPasses(a.ticket.holding)
	if p.screen.sender != nil && !heartbeatChanged && uptime-a.pulsedAt < pulseEvery {
		return
	}
	next, err := p.owner.Pulse(a.ticket.Hash, a.challenge.Session, p.clock(s))
	if err != nil || heartbeatChanged {
		p.screen = screen{} // a pulse that no longer holds must not stay up for the rest of its frames
	}
	if err == nil && next.IssuedAt < a.approval.Permit.ExpiresAt {
		a.approval.Pulse, a.pulsedAt = next, uptime
		err = p.screen.renew(message.NewApproval(a.approval), a.look)
	}
	p.showNotice(err)
}
