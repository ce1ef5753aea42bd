package workstation

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/pulse-qr/pulse-qr/gate"
	"github.com/pulse-qr/pulse-qr/internal/act/outcome"
	"github.com/pulse-qr/pulse-qr/internal/act/payload"
	"github.com/pulse-qr/pulse-qr/internal/link/message"
	"github.com/pulse-qr/pulse-qr/internal/workstation/audit"
	"github.com/pulse-qr/pulse-qr/pulse"
	"github.com/pulse-qr/pulse-qr/qrwire"
)

// What a first proposal suggests. The owner decides.
const (
	suggestedUses     = 100
	suggestedLifetime = pulse.Millis(7 * 24 * time.Hour / time.Millisecond)
)

type proposal struct {
	delegate pulse.PublicKey
	signed   pulse.Proposal
	packed   *message.Proposal
	until    time.Duration
}

// Propose suggests a ticket for a delegate ("" if there is only one), over the
// named routes or else all. It goes on the screen once no act is waiting there.
func (w *Workstation) Propose(delegateName string, routes ...string) error {
	if _, err := w.Routes(); err != nil {
		return err
	}
	return w.whenPaired(func() error {
		d, err := w.delegateNamed(delegateName)
		switch {
		case err != nil:
			return err
		case w.stopped:
			return errStopped
		case len(routes) == 0:
			routes = w.routes.names()
		}
		return w.propose(d, routes)
	})
}

func (w *Workstation) propose(d delegate, routes []string) (err error) {
	p := pulse.Proposal{
		Executor: w.keys.executor.ID(), Delegate: d.Key.ID(), DelegateName: d.Name,
		MaxUses: suggestedUses, Lifetime: suggestedLifetime,
	}
	var forms []payload.Form
	for _, name := range routes {
		r, err := w.routes.find(name)
		if err != nil {
			return err
		}
		if _, twice := p.Scope.Find(r.Form.Route); !twice {
			forms = append(forms, r.Form)
			p.Scope = append(p.Scope, pulse.Grant{Route: r.Form.Route, RouteHash: r.Form.Hash(), MaxAmount: r.Form.SuggestedBudget()})
		}
	}
	if p.Nonce, err = pulse.NewNonce(w.config.Random); err != nil {
		return err
	}
	if p, err = pulse.Sign(w.keys.executor, p); err != nil {
		return err
	}
	packed := message.NewProposal(p, forms)
	if len(forms) > message.MaxRoutes || len(message.Pack(packed)) > qrwire.MaxMessage {
		return fmt.Errorf("that is too much for one ticket, which has at most %d routes; name fewer", message.MaxRoutes)
	}
	w.proposal = &proposal{delegate: d.Key, signed: p, packed: packed, until: w.config.Uptime() + ceremonyLife}
	return nil
}

func (w *Workstation) receiveEnrolment(m *message.Enrolment) error {
	if err := w.applyRevokes(m.Revokes); err != nil {
		return err
	}
	p := w.proposal
	if p == nil || m.ProposalNonce != message.HintOf(p.signed.Nonce) {
		if m.ProposalNonce == message.HintOf(w.enrolled) {
			return nil
		}
		return errors.New("this ticket answers a proposal that is not open; propose one, and scan it with the phone")
	}
	ticket, policy, err := m.Rebuild(w.keys.owner.ID(), p.signed)
	if err == nil {
		err = w.gate.Register(ticket, policy)
	}
	if err != nil {
		return err
	}
	d, _ := w.delegateWith(p.delegate)
	entry := audit.Entry{Delegate: d.Name, DelegateKey: d.Key, Terms: &gate.Terms{Ticket: ticket, Policy: policy}}
	if err := w.announce(outcome.Enrolled, policy.TicketHash, entry); err != nil {
		return err
	}
	if err := w.change(func(s *settings) { s.Delegates[slices.Index(s.Delegates, d)].Ticket = policy.TicketHash }); err != nil {
		return err
	}
	delete(w.leases, d.Ticket)
	w.refreshLease(policy.TicketHash)
	w.proposal, w.enrolled = nil, p.signed.Nonce
	return nil
}

// applyRevokes comes before anything else in a message. It acknowledges only what is durable.
func (w *Workstation) applyRevokes(packed message.Revokes) error {
	revokes := packed.Rebuild(w.keys.owner.ID(), w.keys.executor.ID())
	err := w.gate.Revoke(revokes...)
	for _, revoke := range revokes {
		if w.leases[revoke.TicketHash] != nil {
			w.refreshLease(revoke.TicketHash)
		}
	}
	if err != nil {
		return err
	}
	for _, revoke := range revokes {
		tag := revoke.TicketHash.Tag()
		w.acknowledged = append(slices.DeleteFunc(w.acknowledged, func(t pulse.Tag) bool { return t == tag }), tag)
		err = cmp.Or(err, w.logRevokeOnce(revoke))
	}
	if len(revokes) > 0 {
		w.acknowledged = w.acknowledged[max(0, len(w.acknowledged)-max(len(revokes), message.MaxAcknowledged)):]
	}
	return err
}

// nextAcknowledged returns as many as a hear holds, and moves them to the back so that the rest get their turn.
func (w *Workstation) nextAcknowledged() []pulse.Tag {
	count := min(len(w.acknowledged), message.MaxAcknowledged)
	next := w.acknowledged[:count]
	w.acknowledged = slices.Concat(w.acknowledged[count:], next)
	return next
}

func (w *Workstation) logRevokeOnce(revoke pulse.Revoke) error {
	key, logged := "workstation/logged-revoke/"+revoke.TicketHash.String(), false
	if err := w.folder.DB.Load(key, &logged); err != nil || logged {
		return err
	}
	entry := audit.Entry{Revoke: &revoke}
	if i := slices.IndexFunc(w.settings.Delegates, func(d delegate) bool { return d.Ticket == revoke.TicketHash }); i >= 0 {
		entry.Delegate = w.settings.Delegates[i].Name
	}
	if err := w.announce(outcome.TicketRevoked, pulse.HashOf(revoke), entry); err != nil {
		return err
	}
	return w.folder.DB.Save(key, true)
}

// refreshLease renews the snapshot that views and early refusals use. The gate never relies on it.
func (w *Workstation) refreshLease(ticket pulse.Hash) {
	if w.gate == nil || ticket == (pulse.Hash{}) {
		return
	}
	if lease, err := w.gate.Lease(ticket); err == nil {
		w.leases[ticket] = &lease
	} else if gate.StateOf(err) == "" {
		w.setFault(err)
	}
}
