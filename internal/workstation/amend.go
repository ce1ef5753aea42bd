package workstation

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/pulse-qr/pulse-qr/internal/act/document"
	"github.com/pulse-qr/pulse-qr/internal/act/payload"
	"github.com/pulse-qr/pulse-qr/internal/workstation/journal"
	"github.com/pulse-qr/pulse-qr/internal/workstation/remedy"
	"github.com/pulse-qr/pulse-qr/internal/workstation/settings"
	"github.com/pulse-qr/pulse-qr/pulse"
)

// Amend proposes a delegate's present ticket with these routes added, and its own as they are now.
// Its end date, its heartbeat policy and what it has spent stay. A route whose file is gone is left out.
func (w *Workstation) Amend(delegateName string, added ...string) error {
	return w.proposeFor(delegateName, func(u *unlocked, d settings.Delegate) error {
		lease := u.lease(d.Ticket)
		if lease == nil || lease.Over(u.config.now()) != nil {
			return remedy.Add(errors.New("this delegate has no ticket to amend, or it has ended"),
				remedy.ProposeTicket, d.Name)
		}
		// Without a record, a route that does not load counts as gone. The phone says that it is dropped.
		granted, _ := u.journal.Granted(u.keys.vault, d.Ticket)
		var routes []string
		for _, grant := range lease.Terms.Ticket.Scope {
			_, loads := u.routes.hashes[grant.Route]
			was := granted[grant.Route]
			if loads || len(was) > 0 && len(was[:1].Missing()) == 0 {
				routes = append(routes, grant.Route) // one that is broken then fails the proposal, with its reason
			}
		}
		if len(routes)+len(added) == 0 {
			return errors.New("every route of this ticket is gone; name one to add")
		}
		return u.propose(d, append(routes, added...), lease)
	})
}

// keepProposalCurrent signs an amendment anew if an act has been counted since, so that
// the owner never releases what was used.
func (u *unlocked) keepProposalCurrent() {
	if u.paired == nil || u.paired.proposal == nil {
		return
	}
	draft := *u.paired.proposal
	lease := u.lease(draft.signed.Amends)
	if draft.signed.Amends == (pulse.Hash{}) || lease == nil || lease.Spent.Uses == draft.signed.Spent.Uses {
		return
	}
	draft.signed.Spent = lease.Spent
	if err := u.openProposal(draft); err != nil {
		u.paired.proposal, u.verdict = nil, verdictOn(err, u.config.now())
	}
}

// changesTo has a fact for each proposed route that the delegate's ticket has in another form, and their diffs.
func (u *unlocked) changesTo(d settings.Delegate, forms []payload.Form, now journal.Granted) (changes document.Bundle) {
	lease := u.lease(d.Ticket)
	if lease == nil {
		return changes
	}
	// A record that cannot be read only makes the words less exact.
	before, _ := u.journal.Granted(u.keys.vault, d.Ticket)
	for _, form := range forms {
		grant, had := lease.Terms.Ticket.Scope.Find(form.Route)
		if !had || grant.RouteHash == form.Hash() {
			continue
		}
		words, diffs := now[form.Route].ChangesSince(before[form.Route])
		if before[form.Route] == nil {
			words = slices.Insert(words, 0, "its old files were not kept")
		}
		if len(words) > 0 && len(changes.Facts) < document.MaxFacts { // past those, the phone words it itself
			changes.Facts = append(changes.Facts, document.Fact{Label: form.Route, Text: strings.Join(words, "; ")})
		}
		for _, diff := range diffs {
			if !slices.Contains(changes.Documents, diff) { // routes may share a script
				changes.Documents = append(changes.Documents, diff)
			}
		}
	}
	return changes
}

// packWithin packs changes into so many bytes of a message. The longest diffs give way, and are named as not shown.
func packWithin(changes document.Bundle, room int) (document.List, []byte, error) {
	const lengths = 8 // of the list and of the texts
	changes.Documents = slices.Clone(changes.Documents)
	for {
		list, texts, err := changes.Pack()
		if err != nil {
			return list, nil, fmt.Errorf("too many routes have changed to show at once: %w", err)
		}
		if len(texts) == 0 || len(list.Encode())+len(texts)+lengths <= room {
			return list, texts, nil
		}
		byLength := func(a, b document.Document) int { return len(a.Text) - len(b.Text) }
		longest := slices.MaxFunc(changes.Documents, byLength)
		changes.Documents[slices.Index(changes.Documents, longest)] = document.Document{
			Title: longest.Title, NotShown: "its diff is too long for a ticket", Size: int64(len(longest.Text)),
		}
	}
}
