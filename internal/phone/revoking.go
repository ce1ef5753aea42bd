package phone

import (
	"cmp"
	"errors"
	"time"

	"github.com/pulse-qr/pulse-qr/internal/link/message"
	"github.com/pulse-qr/pulse-qr/pulse"
)

type revoking struct {
	station *station
	ticket  *ticket
	cause   pulse.Tag // the request that was in view when the revoke began, if any
}

// RevokeView shows a revoke's code until the workstation has acknowledged it.
type RevokeView struct {
	Workstation, Delegate string
	// Acknowledged is the workstation's signed word that it has stored the revoke.
	Acknowledged bool
	// Problem says that this phone could not store the revoke.
	Problem string
}

func (r *revoking) tag() pulse.Tag { return r.cause }

func (r *revoking) describe(p *Phone, v *View) {
	v.Revoke = &RevokeView{
		Workstation: r.station.Name, Delegate: r.ticket.Delegate,
		Acknowledged: r.ticket.holding.Acknowledged && len(r.station.unacknowledged) == 0,
	}
	if err := p.unsavedRevokes[r.ticket.Hash]; err != nil {
		v.Revoke.Problem = "This phone has stopped signing for the ticket, but could not store that, " +
			"so show the revoke to the workstation before you quit the app (" + err.Error() + ")."
	}
}

// Revoke stops a ticket's pulses at once, and shows its revoke. For a ticket
// that is already revoked, it shows the revoke again.
func (p *Phone) Revoke(hash pulse.Hash) error {
	return p.whenUnlocked(func() error {
		for _, s := range p.stations {
			for _, t := range s.Tickets {
				if t.Hash == hash {
					p.dismiss()
					return p.beginRevoking(s, t, p.setAside)
				}
			}
		}
		return errors.New("that ticket is not on this phone")
	})
}

func (p *Phone) beginRevoking(s *station, t *ticket, cause pulse.Tag) error {
	_ = p.revoke(s, t) // the task tells of a failure for as long as it lasts
	p.task = &revoking{station: s, ticket: t, cause: cause}
	return p.showRevokes(s)
}

// revoke ends a ticket on this phone. If storage fails, retryRevokes takes over.
func (p *Phone) revoke(s *station, t *ticket) error {
	t.holding.Revoked = true
	err := cmp.Or(p.owner.Revoke(t.Hash), p.refresh(s))
	delete(p.unsavedRevokes, t.Hash)
	if err != nil {
		p.unsavedRevokes[t.Hash] = err
	}
	return err
}

// retryRevokes runs once a second, and straight after an unlock, before anything can be signed.
func (p *Phone) retryRevokes() {
	if len(p.unsavedRevokes) == 0 || p.phase != Ready || p.config.Uptime() < p.retryAt {
		return
	}
	p.retryAt = p.config.Uptime() + time.Second
	for _, s := range p.stations {
		for _, t := range s.Tickets {
			if p.unsavedRevokes[t.Hash] != nil {
				_ = p.revoke(s, t)
			}
		}
	}
	if r, ok := p.task.(*revoking); ok && p.screen.sender == nil {
		p.showNotice(p.showRevokes(r.station))
	}
}

func (p *Phone) showRevokes(s *station) error {
	p.screen = screen{}
	if len(s.unacknowledged) == 0 {
		return nil
	}
	m := &message.Revocation{Executor: message.HintOf(s.Key.ID()), Revokes: message.NewRevokes(s.unacknowledged)}
	return p.screen.show(s.channel, m, s.look)
}

func (p *Phone) revokeAll(s *station) error {
	for _, t := range s.Tickets {
		if !t.holding.Revoked {
			if err := p.revoke(s, t); err != nil {
				return err
			}
		}
	}
	return nil
}
