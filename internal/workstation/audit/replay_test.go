package audit_test

import (
	"bytes"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/pulse-qr/pulse-qr/gate"
	"github.com/pulse-qr/pulse-qr/internal/act/outcome"
	"github.com/pulse-qr/pulse-qr/internal/act/payload"
	"github.com/pulse-qr/pulse-qr/internal/sim/memstore"
	"github.com/pulse-qr/pulse-qr/internal/storage"
	"github.com/pulse-qr/pulse-qr/internal/workstation/audit"
	"github.com/pulse-qr/pulse-qr/pulse"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

var (
	executor, owner = pulse.KeyFromSeed([32]byte{1}), pulse.KeyFromSeed([32]byte{2})
	agent, stranger = pulse.KeyFromSeed([32]byte{3}), pulse.KeyFromSeed([32]byte{4})

	payForm = payload.Form{
		Route: "pay", Title: "Pay", Amount: "amount", Currency: "USD", Decimals: 2,
		Fields: []payload.Field{{Name: "amount", Type: payload.Money}},
	}
)

// story is a log whose every signature is good: a pairing, and a ticket for 3 uses and 1,000.00 USD.
type story struct {
	records []audit.Record
	terms   gate.Terms
	now     pulse.Millis
}

func newStory(format int) *story {
	s := &story{now: 1000}
	entry := audit.Entry{Delegate: "agent", DelegateKey: agent.Public(), Terms: &s.terms}
	ticket := pulse.Ticket{
		Issuer: owner.ID(), Audience: executor.ID(), Delegate: agent.ID(), MaxUses: 3, IssuedAt: 1000, ExpiresAt: 9000,
		Scope: pulse.Scope{{Route: "pay", RouteHash: payForm.Hash(), MaxAmount: 1000_00}},
	}
	if format > 1 {
		ticket.Nonce, entry.Forms = audit.NameNonce(ticket.Nonce, "agent"), [][]byte{payForm.Encode()}
	}
	s.terms.Ticket = must(pulse.Sign(owner, ticket))
	s.terms.Policy = must(pulse.Sign(owner, pulse.Policy{
		Binding: s.terms.Ticket.Binding(), Heartbeat: pulse.NewHeartbeatPolicy(pulse.SourceNone, pulse.Hash{}),
	}))
	s.add(outcome.Paired, pulse.Hash{}, audit.Entry{Owner: owner.Public()})
	s.add(outcome.Enrolled, s.terms.Policy.TicketHash, entry)
	return s
}

func (s *story) add(event outcome.Outcome, subject pulse.Hash, entry audit.Entry) *audit.Entry {
	receipt := pulse.Receipt{IssuedAt: s.now, Outcome: string(event), Subject: subject}
	s.records, s.now = append(s.records, audit.Record{Receipt: receipt, Entry: entry}), s.now+100
	return &s.records[len(s.records)-1].Entry
}

func (s *story) pay(amount, counter int64) *audit.Entry {
	text, binding := "amount="+payForm.Decimal(amount)+"\n", s.terms.Policy.Binding
	challenge := must(pulse.Sign(executor, pulse.Challenge{
		TicketHash: binding.TicketHash, Route: "pay", PayloadHash: pulse.Sum([]byte(text)), Amount: amount,
		ExpiresAt: s.now + 1,
	}))
	hash := pulse.HashOf(challenge)
	act := gate.Act{
		Challenge: challenge, Request: must(pulse.SignRequest(agent, challenge)), ConsumedAt: s.now,
		Permit: must(pulse.Sign(owner, pulse.Permit{Binding: binding, ChallengeHash: hash, ExpiresAt: s.now + 1})),
		Pulse: must(pulse.Sign(owner, pulse.Pulse{
			Binding: binding, PolicyHash: pulse.HashOf(s.terms.Policy), Counter: counter,
			IssuedAt: s.now, ExpiresAt: s.now + pulse.Window,
		})),
	}
	return s.add(outcome.Allow, hash, audit.Entry{
		Delegate: "agent", DelegateKey: agent.Public(), Route: "pay", Payload: text,
		Amount: payForm.FormatAmount(amount), Act: &act,
	})
}

func (s *story) revoke(by pulse.Key) {
	revoke := must(pulse.Sign(by, pulse.Revoke{Binding: s.terms.Policy.Binding}))
	s.add(outcome.TicketRevoked, pulse.HashOf(revoke), audit.Entry{Revoke: &revoke})
}

func (s *story) log() audit.Selection {
	db := memstore.NewDatabase()
	for _, record := range s.records {
		must(audit.Append(db, executor, record, storage.Request{}))
	}
	return audit.Selection{DB: db, End: must(audit.End(db))}
}

func (s *story) verify(t *testing.T) (audit.Report, error) {
	var export bytes.Buffer
	ok(t, s.log().Export(&export))
	return audit.Verify(&export, executor.Public(), []pulse.PublicKey{owner.Public()})
}

func TestTheExecutorsKeyCannotRelabelOrOverspend(t *testing.T) {
	for i, forgery := range []struct {
		fromFormat int
		want       string
		forge      func(*story)
	}{
		{1, "shows the amount", func(s *story) { s.pay(900_00, 1).Amount = "9.00 USD" }},
		{1, "shows the amount", func(s *story) { s.pay(900_00, 1).Amount = "9.0000 USD" }},
		{1, "shows the amount", func(s *story) { s.pay(900_00, 1).Amount = "90,000 JPY" }},
		{1, "shows the amount", func(s *story) { s.pay(900_00, 1).Amount = "" }},
		{1, "shows the amount", func(s *story) { s.pay(1, 1); s.pay(1, 2).Amount = "0.01 INR" }},
		{2, "shows the amount", func(s *story) { s.pay(900_00, 1).Amount = "900.00 INR" }},
		{1, "another delegate", func(s *story) { s.pay(1, 1).Delegate = "other" }},
		{1, "another delegate", func(s *story) {
			e := s.pay(1, 1)
			e.DelegateKey, e.Act.Request = stranger.Public(), must(pulse.SignRequest(stranger, e.Act.Challenge))
		}},
		{2, "another name", func(s *story) { s.records[1].Entry.Delegate = "other"; s.pay(1, 1).Delegate = "other" }},
		{2, "every route", func(s *story) { s.records[1].Entry.Forms = nil }},
		{1, "entry 3: it records a dispatch with no permit", func(s *story) { s.pay(1, 1).Act = nil }},
		{1, "no earlier entry", func(s *story) { s.records = s.records[:1]; s.pay(1, 1) }},
		{1, "not signed by a paired", func(s *story) { s.terms.Ticket.MaxUses++ }},
		{1, "not signed by a paired", func(s *story) { s.revoke(stranger) }},
		{1, "budget", func(s *story) { s.pay(900_00, 1); s.pay(100_01, 2) }},
		{1, "budget", func(s *story) {
			s.pay(900_00, 1)
			s.records = append(s.records, s.records[1])
			s.pay(900_00, 2)
		}},
		{1, "uses", func(s *story) { s.pay(1, 1); s.pay(1, 2); s.pay(1, 3); s.pay(1, 4) }},
		{1, "already used", func(s *story) { s.pay(1, 1); s.pay(2, 1) }},
		{1, "is older", func(s *story) { s.pay(1, 2); s.pay(1, 1) }},
		{1, "revoked", func(s *story) { s.revoke(owner); s.pay(1, 1) }},
		{1, "ended", func(s *story) { s.add(outcome.TicketsEnded, pulse.Hash{}, audit.Entry{}); s.pay(1, 1) }},
		{1, "life", func(s *story) { s.now = 9000; s.pay(1, 1) }},
	} {
		for format := forgery.fromFormat; format <= 2; format++ {
			s := newStory(format)
			forgery.forge(s)
			if _, err := s.verify(t); err == nil || !strings.Contains(err.Error(), forgery.want) {
				t.Errorf("forgery %d, format %d: %v", i, format, err)
			}
		}
	}
}

func TestALongActMayEndAfterLaterOnesAndItsRevoke(t *testing.T) {
	for format := 1; format <= 2; format++ {
		s := newStory(format)
		s.pay(900_00, 1)
		s.pay(100_00, 2)
		s.revoke(owner)
		slow := s.records[2]
		slow.Receipt.IssuedAt = s.now
		s.records = append(slices.Delete(s.records, 2, 3), slow)
		report, err := s.verify(t)
		ok(t, err)
		if got := report.Tickets[0]; got.Spent[0] != "pay 1,000.00 USD" || got.LabelsSigned != (format == 2) {
			t.Errorf("%+v", got)
		}
	}
}

func TestFiltersKeepTheLatestMatches(t *testing.T) {
	s := &story{}
	for i := range 300 {
		s.add(outcome.Refused, pulse.Hash{}, audit.Entry{Delegate: []string{"a", "ab", "b"}[i%3], Route: "pay"})
	}
	log := s.log()
	for filter, want := range map[audit.Filter][2]int{
		{}: {1, 300}, {Latest: 2}: {299, 2}, {Delegate: " A ", Latest: 60}: {121, 60},
		{Delegate: "b", Latest: 500}: {3, 100}, {Route: "Pay.toml", Since: time.UnixMilli(29_000)}: {291, 10},
	} {
		var numbers []int
		log.Filter = filter
		ok(t, log.Each(func(r audit.Record) error {
			numbers = append(numbers, int(r.Receipt.Sequence))
			return nil
		}))
		if got := [2]int{numbers[0], len(numbers)}; got != want {
			t.Errorf("%+v starts at and has %v", filter, got)
		}
	}
}

func TestAnExportedOutputIsHeldToItsHash(t *testing.T) {
	for output, member := range map[string]string{"paid\n": `"output":"p`, "\xff": `"outputBase64":"/`} {
		s := newStory(2)
		s.pay(1, 1).OutputHash = pulse.Sum([]byte(output))
		log := s.log()
		log.Outputs = func(audit.Record) ([]byte, []byte, error) { return []byte(output), nil, nil }
		var export bytes.Buffer
		ok(t, log.Export(&export))
		edited := strings.Replace(export.String(), member, member[:len(member)-1]+"A", 1)
		must(audit.Verify(&export, executor.Public(), nil))
		if _, err := audit.Verify(strings.NewReader(edited), executor.Public(), nil); err == nil {
			t.Errorf("%s was edited unseen", member)
		}
	}
}

// amend logs an amendment of the ticket, and returns the terms that it replaces.
func (s *story) amend(edit func(*pulse.Ticket)) (old gate.Terms) {
	old = s.terms
	entry := s.records[1].Entry
	s.records[1].Entry.Terms, entry.Terms = &old, &s.terms
	ticket, policy := old.Ticket, old.Policy
	ticket.Amends = policy.TicketHash
	edit(&ticket)
	s.terms.Ticket = must(pulse.Sign(owner, ticket))
	policy.Binding = s.terms.Ticket.Binding()
	s.terms.Policy = must(pulse.Sign(owner, policy))
	s.add(outcome.Enrolled, policy.TicketHash, entry)
	return old
}

func TestAnAmendmentGivesNothingBack(t *testing.T) {
	same := func(*pulse.Ticket) {}
	firstEndsLast := func(s *story) {
		slow := s.records[2]
		slow.Receipt.IssuedAt = s.now
		s.records = append(slices.Delete(s.records, 2, 3), slow)
	}
	for i, c := range []struct {
		want string
		tell func(*story)
	}{
		{"<nil>", func(s *story) { s.amend(same); s.pay(100_00, 2) }},
		{"<nil>", func(s *story) { s.amend(same); s.pay(100_00, 2); firstEndsLast(s) }},
		{"budget", func(s *story) { s.amend(same); s.pay(100_01, 2) }},
		{"budget", func(s *story) { s.amend(same); s.pay(100_01, 2); firstEndsLast(s) }},
		{"uses", func(s *story) { s.amend(same); s.pay(1, 2); s.pay(1, 3); s.pay(1, 4) }},
		{"dates", func(s *story) { s.amend(func(ticket *pulse.Ticket) { ticket.ExpiresAt++ }) }},
		{"revoked or ended", func(s *story) {
			old := s.amend(same)
			s.records[3].Entry.Terms = new(s.terms)
			s.terms = old
			s.pay(1, 2)
		}},
	} {
		s := newStory(2)
		s.pay(900_00, 1)
		c.tell(s)
		if _, err := s.verify(t); !strings.Contains(fmt.Sprint(err), c.want) {
			t.Errorf("story %d: got %v, want %s", i, err, c.want)
		}
	}
}
