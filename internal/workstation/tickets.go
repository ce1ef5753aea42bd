package workstation

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/pulse-qr/pulse-qr/gate"
	"github.com/pulse-qr/pulse-qr/internal/act/document"
	"github.com/pulse-qr/pulse-qr/internal/act/outcome"
	"github.com/pulse-qr/pulse-qr/internal/act/payload"
	"github.com/pulse-qr/pulse-qr/internal/link/message"
	"github.com/pulse-qr/pulse-qr/internal/workstation/audit"
	"github.com/pulse-qr/pulse-qr/internal/workstation/display"
	"github.com/pulse-qr/pulse-qr/internal/workstation/journal"
	"github.com/pulse-qr/pulse-qr/internal/workstation/route"
	"github.com/pulse-qr/pulse-qr/internal/workstation/route/practice"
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
	delegate settings.Delegate
	changes  document.Bundle // how its routes differ from those of the delegate's ticket
	signed   pulse.Proposal
	routes   journal.Granted
	forms    []payload.Form
	subject  *display.Subject
	until    time.Duration
}

// Propose suggests a ticket for a delegate ("" if there is only one), over the
// named routes or else all that the phone may have.
// It goes on the screen once no act is waiting there.
func (w *Workstation) Propose(delegateName string, routes ...string) error {
	return w.proposeFor(delegateName, func(u *unlocked, d settings.Delegate) error {
		if len(routes) == 0 {
			routes = u.routes.names()
			if u.paired.phone.PracticeOnly() {
				routes = []string{practice.Name}
			}
		}
		return u.propose(d, routes, nil)
	})
}

func (w *Workstation) proposeFor(delegateName string, propose func(*unlocked, settings.Delegate) error) error {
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
		}
		return propose(u, d)
	})
}

// propose opens a proposal, for a new ticket if amended is nil.
func (u *unlocked) propose(d settings.Delegate, routes []string, amended *gate.Lease) error {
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
		if u.paired.phone.PracticeOnly() && !form.Practice {
			return u.paired.phone.refusal()
		}
		if _, twice := suggested.Scope.Find(form.Route); !twice {
			forms = append(forms, form)
			grant := pulse.Grant{Route: form.Route, RouteHash: form.Hash(), MaxAmount: form.SuggestedBudget()}
			suggested.Scope = append(suggested.Scope, grant)
		}
		if makeup := found.Makeup(); makeup != nil {
			granted[form.Route] = makeup
		}
	}
	if amended != nil {
		suggested.Amends, suggested.Spent = amended.Terms.Policy.TicketHash, amended.Spent
	}
	return u.openProposal(proposal{
		delegate: d, signed: suggested, routes: granted, forms: forms, changes: u.changesTo(d, forms, granted),
	})
}

// openProposal signs a draft, and has it wait for the owner.
func (u *unlocked) openProposal(draft proposal) error {
	room := message.MaxSealed - len(message.Pack(message.NewProposal(draft.signed, draft.forms)))
	changes, texts, err := packWithin(draft.changes, room)
	if err != nil {
		return err
	}
	draft.signed.DocumentsHash = changes.Hash()
	draft.signed, err = pulse.Sign(u.keys.executor, draft.signed)
	if err != nil {
		return err
	}
	packed := message.NewProposal(draft.signed, draft.forms)
	packed.Changes, packed.Texts = changes, texts
	if len(draft.forms) > message.MaxRoutes || len(message.Pack(packed)) > message.MaxSealed {
		return fmt.Errorf("that is too much for one ticket, which has at most %d routes; name fewer", message.MaxRoutes)
	}
	draft.until = u.config.Uptime() + ceremonyLife
	draft.subject = &display.Subject{Message: packed, AwaitsAnswer: true, Open: pulse.HashOf(draft.signed).Tag()}
	u.paired.proposal = &draft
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
	d, _ := u.settings.DelegateWithKey(open.delegate.Key)
	entry := audit.Entry{Delegate: d.Name, DelegateKey: d.Key, Terms: &gate.Terms{Ticket: ticket, Policy: policy}}
	entry.Reason = programsOf(open.routes)
	if ticket.Amends != (pulse.Hash{}) {
		entry.Reason = strings.TrimSuffix("amends ticket "+ticket.Amends.Tag().String()+"; "+entry.Reason, "; ")
	}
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
