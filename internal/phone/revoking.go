package phone

import (
	"cmp"
	"errors"
	"fmt"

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
}

func (r *revoking) tag() pulse.Tag { return r.cause }

func (r *revoking) describe(_ *Phone, v *View) {
	v.Revoke = &RevokeView{r.station.Name, r.ticket.Delegate, len(r.station.unacknowledged) == 0}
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
	saveErr := p.owner.Revoke(t.Hash)
	if saveErr != nil {
		saveErr = fmt.Errorf("this phone has stopped signing for the ticket, but could not store that; "+
			"show the revoke to the workstation now: %w", saveErr)
	}
	if err := p.refresh(s); err != nil {
		return cmp.Or(saveErr, err)
	}
	p.task = &revoking{station: s, ticket: t, cause: cause}
	return cmp.Or(p.showRevokes(s), saveErr)
}

func (p *Phone) showRevokes(s *station) error {
	p.screen = screen{}
	if len(s.unacknowledged) == 0 {
		return nil
	}
	return p.screen.show(&message.Revocation{
		Executor: message.HintOf(s.Key.ID()),
		Revokes:  message.NewRevokes(s.unacknowledged),
	})
}

func (p *Phone) revokeAll(s *station) error {
	for _, t := range s.Tickets {
		if !t.holding.Revoked {
			if err := p.owner.Revoke(t.Hash); err != nil {
				return err
			}
		}
	}
	return p.refresh(s)
}
