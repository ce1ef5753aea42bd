package workstation

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/pulse-qr/pulse-qr/gate"
	"github.com/pulse-qr/pulse-qr/internal/act/outcome"
	"github.com/pulse-qr/pulse-qr/internal/act/payload"
	"github.com/pulse-qr/pulse-qr/internal/link/message"
	"github.com/pulse-qr/pulse-qr/internal/workstation/audit"
	"github.com/pulse-qr/pulse-qr/internal/workstation/display"
	"github.com/pulse-qr/pulse-qr/internal/workstation/journal"
	"github.com/pulse-qr/pulse-qr/internal/workstation/route"
	"github.com/pulse-qr/pulse-qr/internal/workstation/settings"
	"github.com/pulse-qr/pulse-qr/pulse"
)

// What a first proposal suggests. The owner decides.
const (
	suggestedUses     = 100
	suggestedLifetime = pulse.Millis(7 * 24 * time.Hour / time.Millisecond)
)

// proposal is a suggested ticket that waits for the owner.
type proposal struct {
	delegate pulse.PublicKey
	signed   pulse.Proposal
	routes   journal.Granted
	forms    []payload.Form
	subject  *display.Subject
	until    time.Duration
}

// Propose suggests a ticket for a delegate ("" if there is only one), over the
// named routes or else all. It goes on the screen once no act is waiting there.
func (w *Workstation) Propose(delegateName string, routes ...string) error {
	if _, err := w.Routes(); err != nil {
		return err
	}
	return w.whenPaired(func(u *unlocked) error {
		d, err := u.settings.DelegateNamed(delegateName)
		switch {
		case err != nil:
			return err
		case u.paired.stopped:
			return errStopped
		case len(routes) == 0:
			routes = u.routes.names()
		}
		return u.propose(d, routes)
	})
}

func (u *unlocked) propose(d settings.Delegate, routes []string) error {
	nonce, err := pulse.NewNonce(u.config.Random)
	if err != nil {
		return err
	}
	suggested := pulse.Proposal{
		Executor: u.keys.executor.ID(), Delegate: d.Key.ID(), DelegateName: d.Name,
		Nonce: audit.NameNonce(nonce, d.Name), MaxUses: suggestedUses, Lifetime: suggestedLifetime,
	}
	var forms []payload.Form
	granted := journal.Granted{}
	for _, name := range routes {
		found, err := u.catalog.Find(name)
		if err != nil {
			return err
		}
		form := found.Form
		if _, twice := suggested.Scope.Find(form.Route); !twice {
			forms = append(forms, form)
			grant := pulse.Grant{Route: form.Route, RouteHash: form.Hash(), MaxAmount: form.SuggestedBudget()}
			suggested.Scope = append(suggested.Scope, grant)
		}
		if makeup := found.Makeup(); makeup != nil {
			granted[form.Route] = makeup
		}
	}
	signed, err := pulse.Sign(u.keys.executor, suggested)
	if err != nil {
		return err
	}
	packed := message.NewProposal(signed, forms)
	if len(forms) > message.MaxRoutes || len(message.Pack(packed)) > message.MaxSealed {
		return fmt.Errorf("that is too much for one ticket, which has at most %d routes; name fewer", message.MaxRoutes)
	}
	u.paired.proposal = &proposal{
		delegate: d.Key, signed: signed, routes: granted, forms: forms, until: u.config.Uptime() + ceremonyLife,
		subject: &display.Subject{Message: packed, AwaitsAnswer: true, Open: pulse.HashOf(signed).Tag()},
	}
	return nil
}

func (u *unlocked) receiveEnrolment(m *message.Enrolment) error {
	if err := u.applyRevokes(m.Revokes); err != nil {
		return err
	}
	open := u.paired.proposal
	if open == nil || m.ProposalNonce != message.HintOf(open.signed.Nonce) {
		if m.ProposalNonce == message.HintOf(u.paired.lastEnrolled) {
			return nil
		}
		return errors.New("this ticket answers a proposal that is not open; propose one, and scan it with the phone")
	}
	ticket, policy, err := m.Rebuild(u.paired.owner.ID(), open.signed)
	if err != nil {
		return err
	}
	if err := u.paired.gate.Register(ticket, policy); err != nil {
		return err
	}
	maps.DeleteFunc(open.routes, func(name string, _ route.Makeup) bool {
		_, kept := ticket.Scope.Find(name)
		return !kept
	})
	if len(open.routes) > 0 {
		if err := u.journal.SaveGranted(u.keys.vault, policy.TicketHash, open.routes); err != nil {
			return err
		}
	}
	d, _ := u.settings.DelegateWithKey(open.delegate)
	entry := audit.Entry{Delegate: d.Name, DelegateKey: d.Key, Terms: &gate.Terms{Ticket: ticket, Policy: policy}}
	entry.Reason = programsOf(open.routes)
	for _, form := range open.forms {
		if _, granted := ticket.Scope.Find(form.Route); granted {
			entry.Forms = append(entry.Forms, form.Encode())
		}
	}
	if err := u.journal.Note(outcome.Enrolled, policy.TicketHash, entry); err != nil {
		return err
	}
	u.monitor.showReceipt(u.journal.Last(), u.config.Uptime())
	err = u.settings.Change(func(s *settings.Settings) {
		s.Delegates[slices.Index(s.Delegates, d)].Ticket = policy.TicketHash
	})
	if err != nil {
		return err
	}
	u.paired.proposal, u.paired.lastEnrolled = nil, open.signed.Nonce
	return nil
}

// applyRevokes comes before anything else in a message.
func (u *unlocked) applyRevokes(packed message.Revokes) error {
	durable, err := u.paired.revoke(packed)
	for _, revoke := range durable {
		holder, _ := u.settings.DelegateWithTicket(revoke.TicketHash)
		wrote, logErr := u.journal.NoteRevoke(revoke, holder.Name)
		if wrote {
			u.monitor.showReceipt(u.journal.Last(), u.config.Uptime())
		}
		err = cmp.Or(err, logErr)
	}
	return err
}
