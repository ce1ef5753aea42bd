package phone

import (
	"cmp"
	"errors"
	"time"

	"github.com/pulse-qr/pulse-qr/internal/act/outcome"
	"github.com/pulse-qr/pulse-qr/internal/link/message"
	"github.com/pulse-qr/pulse-qr/owner"
	"github.com/pulse-qr/pulse-qr/pulse"
	"github.com/pulse-qr/pulse-qr/qrwire"
)

// inView is how long after its last hear a workstation counts as in front of the camera.
const inView = 3 * time.Second

var (
	errStranger   = errors.New("this workstation is not paired with this phone; start pairing on the workstation")
	errRolledBack = errors.New("this workstation's history has gone backwards, so nothing is signed for it. " +
		"If you know why, unpair and pair it again; if not, treat it as tampered with")
)

// Receive takes the text of one scanned code.
func (p *Phone) Receive(text string) {
	if !qrwire.Ours(text) {
		return
	}
	p.event(func() {
		if p.phase == Ready && !p.background {
			p.showNotice(p.receive(text))
		}
	})
}

// showNotice shows an error for a moment.
func (p *Phone) showNotice(err error) {
	if err != nil {
		p.notice, p.noticeAt = err.Error(), p.config.Uptime()
	}
}

func (p *Phone) receive(text string) error {
	m, err := p.inbox.Add(text, p.config.Uptime())
	if _, pairing := p.task.(*pairing); pairing {
		return err // a workstation that was confirmed first already shows codes that this phone cannot yet trust
	}
	switch m := m.(type) {
	case *message.Offer:
		return p.beginPairing(m)
	case *message.Challenge, *message.Proposal:
		p.pending = m // it begins a task only once a signed hear names it
	case *message.Hear:
		s, hear, err := signedByStation(p, m.Executor, m.Rebuild, pulse.Verify[pulse.Hear])
		if err != nil {
			return err
		}
		return p.takeHear(s, hear)
	case *message.Receipt:
		s, receipt, err := signedByStation(p, m.Executor, m.Rebuild, pulse.Verify[pulse.Receipt])
		if err != nil {
			return err
		}
		return p.takeReceipt(s, receipt)
	}
	return err
}

// signedByStation finds the paired workstation that signed a message, and returns the signed object.
func signedByStation[T any](
	p *Phone, hint message.Hint, rebuild func(pulse.Hash) T, verify func(pulse.PublicKey, T) error,
) (_ *station, object T, err error) {
	err = errStranger
	for _, s := range p.stations {
		if executor := s.Key.ID(); message.HintOf(executor) == hint {
			object = rebuild(executor)
			if verify(s.Key, object) == nil {
				return s, object, nil
			}
			err = errors.New("this code claims to be from a paired workstation, but is not signed by it; " +
				"do not trust this screen")
		}
	}
	return nil, object, err
}

// takeHear takes a hear: a workstation's signed statement of its time, its receipt chain and what it waits for.
func (p *Phone) takeHear(s *station, hear pulse.Hear) error {
	// A hear dated before the last one is an old picture, unless the receipt chain has
	// grown since, as it does when the workstation's clock is reset.
	stale := s.hear != nil && hear.IssuedAt < s.hear.IssuedAt && hear.ChainLength <= s.Chain.Length
	if stale && hear.Session == s.hear.Session {
		return nil
	}
	if err := p.followChain(s, chainMark{hear.ChainLength, hear.ChainHead, hear.IssuedAt}); err != nil || stale {
		return err
	}
	uptime := p.config.Uptime()
	if p.task == nil && s.hear != nil && hear.IssuedAt > s.hear.IssuedAt && uptime-s.heardAt >= inView {
		// Between visits the workstation's clocks may have stood still, as in a paused virtual machine.
		s.anchor = owner.Anchor{}
	}
	s.anchor.Hear(hear, uptime)
	s.hear, s.heardAt, p.lastHeard = &hear, uptime, s
	s.ClockOffset = hear.IssuedAt - pulse.MillisOf(p.config.Clock())

	if g, ok := p.task.(*granting); ok && g.granted != nil && hear.Ticket == g.granted.Hash.Tag() {
		p.finishGranting(g)
	}
	if len(s.unacknowledged) == 0 {
		return nil
	}
	changed, err := p.owner.Acknowledge(s.Key, hear)
	if !changed {
		return err
	}
	if err := p.refresh(s); err != nil {
		return err
	}
	if r, ok := p.task.(*revoking); ok && r.station == s {
		return p.showRevokes(s)
	}
	return nil
}

// followChain records how far a workstation's receipt chain has grown, and refuses one that has gone back.
func (p *Phone) followChain(s *station, seen chainMark) error {
	switch known := s.Chain; {
	case s.RolledBack:
		return errRolledBack
	case seen.Length > known.Length:
		s.Chain = seen
		return p.saveStations()
	case seen.Length == known.Length && seen.Head == known.Head:
		return nil
	case seen.At > known.At:
		s.RolledBack = true
		return errors.Join(errRolledBack, p.saveStations())
	}
	// Anyone can show an old picture, so this one is refused without being held against the station.
	return errors.New("this code is from before what this phone has already seen: " +
		"an old picture, or a workstation whose history has gone backwards. It is refused")
}

func (p *Phone) takeReceipt(s *station, receipt pulse.Receipt) error {
	var err error
	if receipt.Sequence >= s.Chain.Length {
		err = p.followChain(s, chainMark{receipt.Sequence, pulse.HashOf(receipt).Tag(), receipt.IssuedAt})
	}
	switch t := p.task.(type) {
	case *granting:
		if t.station == s && t.granted != nil && receipt.Subject == t.granted.Hash {
			p.finishGranting(t)
		}
	case *act:
		if t.station == s && receipt.Subject == t.hash {
			t.stage, t.outcome, p.screen = Ended, outcome.Outcome(receipt.Outcome), screen{}
		}
	}
	return cmp.Or(err, p.noteOutcome(s, receipt))
}

// awaitedTag returns the tag of what the workstation in view waits for, or zero.
func (p *Phone) awaitedTag() pulse.Tag {
	if s := p.lastHeard; s != nil && s.hear != nil && !s.RolledBack && p.config.Uptime()-s.heardAt < inView {
		return s.hear.Open
	}
	return pulse.Tag{}
}

// beginTask starts a task for what is in view, if the phone is free.
func (p *Phone) beginTask() {
	if open := p.awaitedTag(); p.task != nil || open == (pulse.Tag{}) || open == p.setAside {
		return
	}
	switch m := p.pending.(type) {
	case *message.Challenge:
		p.showNotice(p.beginAct(p.lastHeard, m))
	case *message.Proposal:
		p.showNotice(p.beginGranting(p.lastHeard, m))
	}
	p.pending = nil
}
