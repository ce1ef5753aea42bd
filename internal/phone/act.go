package phone

import (
	"cmp"
	"errors"
	"fmt"
	"time"

	"github.com/pulse-qr/pulse-qr/internal/act/outcome"
	"github.com/pulse-qr/pulse-qr/internal/act/payload"
	"github.com/pulse-qr/pulse-qr/internal/link/message"
	"github.com/pulse-qr/pulse-qr/owner"
	"github.com/pulse-qr/pulse-qr/pulse"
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
	place     message.Place
	index     int // in the latest listing read
	documents documents
	showing   showing
	decision  Decision
	form      payload.Form
	parsed    payload.Act
	earlier   *Decision

	stage     Stage
	choice    Choice // in a list
	read      bool   // the owner has had all of its overview in view
	reserved  bool   // the ticket's budget and uses already count it
	denied    bool   // the owner denied it; this outlasts the stage Denied
	reason    string // what a denial tells the delegate
	lapsed    bool   // an approval ran out unanswered
	running   bool   // the workstation has started it, and has not yet told its outcome
	outcome   outcome.Outcome
	approval  pulse.Approval
	assertion *message.Assertion // goes with the approval, if the phone has a passkey
	denial    *message.Denial
}

func (p *Phone) heartbeatPasses(held owner.Holding) bool {
	if !held.Policy.Heartbeat.Required() {
		return false
	}
	sample, ok := p.sensor.Latest()
	return ok && sample.Passes(held.Band) && p.sensor.Source() == held.Policy.Heartbeat.Source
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
	if pulse.Verify(s.Key, challenge) != nil {
		return nil, errors.New("this request is not signed by the workstation, so it is refused")
	}
	a.id, a.place, a.endsAt = a.hash, m.Place, max(m.EndsAt, challenge.ExpiresAt)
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

func (p *Phone) checkWaits(a *act) error {
	switch s := a.station; {
	case s.RolledBack:
		return errRolledBack
	case s.hear == nil:
		return errNotHeard
	case !a.mayWait():
		return errNotWaiting
	case p.clock(s)() >= a.challenge.ExpiresAt:
		return errors.New("the time for this has run out")
	}
	return nil
}

func (p *Phone) checkApprovable(a *act) error {
	if p.awaitsFreshChallenge(a) {
		return cmp.Or(a.documents.checkWhole(), errNeedsFreshChallenge)
	}
	if err := cmp.Or(p.checkWaits(a), a.documents.checkWhole()); err != nil {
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

// ErrUnread is Approve's answer until MarkRead, and Grant's until MarkTermsRead.
var ErrUnread = errors.New("read this to its end before you agree to it")

// MarkRead records that the act's overview, to its last line, has been on the screen.
// It does nothing unless id is an act on show, with all its documents in.
func (p *Phone) MarkRead(id pulse.Hash) {
	p.withAct(id, func(a *act) { a.read = a.read || a.documents.bundle != nil })
}

func (a *act) checkRead() error {
	switch {
	case !a.read:
		return ErrUnread
	case a.documents.unacknowledged():
		return ErrUnacknowledged
	}
	return nil
}

// mayWait reports whether the workstation's latest word leaves the act open. It is
// closed only once a listing has been read that lacks it, or its outcome has.
func (a *act) mayWait() bool {
	hear := a.station.hear
	return !a.station.RolledBack && (hear == nil || mayList(*hear) && hear.Session == a.challenge.Session)
}

// followTime ends an act that no longer waits, and an approval that has run out.
func (p *Phone) followTime(a *act) {
	now, heard := p.clock(a.station)(), a.station.hear != nil
	switch {
	case !a.mayWait(), heard && now >= a.challenge.ExpiresAt && !p.awaitsFreshChallenge(a):
		a.stage = Ended
	case a.stage == Approved && heard && now >= a.approval.Permit.ExpiresAt:
		a.stage, a.lapsed = Reviewing, true
	}
}
