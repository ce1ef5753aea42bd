package message

import (
	"bytes"
	"flag"
	"reflect"
	"testing"

	"pgregory.net/rapid"

	"github.com/pulse-qr/pulse-qr/pulse"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

var key = pulse.KeyFromSeed([32]byte{1})

func approvalAt(
	issuedAt pulse.Millis, counter int64, beat *pulse.Observation, revoked int,
) (pulse.Policy, pulse.Challenge, pulse.Approval) {
	binding := pulse.Binding{Issuer: key.ID(), Executor: pulse.Hash{2}, TicketHash: pulse.Hash{3}}
	policy := must(pulse.Sign(key, pulse.Policy{
		Binding:   binding,
		Heartbeat: pulse.NewHeartbeatPolicy(pulse.SourceNone, pulse.Hash{}),
	}))
	challenge := must(pulse.Sign(key, pulse.Challenge{
		TicketHash: binding.TicketHash,
		Session:    pulse.Nonce{4},
		ExpiresAt:  issuedAt + 100_000,
	}))
	var a pulse.Approval
	for i := range revoked {
		revokedTicket := pulse.Binding{
			Issuer:     binding.Issuer,
			Executor:   binding.Executor,
			TicketHash: pulse.Hash{byte(i)},
		}
		a.Revokes = append(a.Revokes, must(pulse.Sign(key, pulse.Revoke{Binding: revokedTicket})))
	}
	a.Permit = must(pulse.Sign(key, pulse.Permit{
		Binding:       binding,
		ChallengeHash: pulse.HashOf(challenge),
		RevokesHash:   pulse.HashOf(a.Revokes),
		ExpiresAt:     issuedAt + 30_000,
	}))
	a.Pulse = must(pulse.Sign(key, pulse.Pulse{
		Binding: binding, PolicyHash: pulse.HashOf(policy), Session: challenge.Session,
		Counter: counter, IssuedAt: issuedAt, ExpiresAt: issuedAt + pulse.Window, Heartbeat: beat,
	}))
	return policy, challenge, a
}

func TestAnApprovalIsRebuiltExactlyAndFitsItsFrame(t *testing.T) {
	const frameHeader = 4
	if err := flag.Set("rapid.seed", "1"); err != nil {
		t.Fatal(err)
	}
	rapid.Check(t, func(t *rapid.T) {
		issuedAt := pulse.Millis(rapid.Int64Range(1<<20, 1<<50).Draw(t, "issuedAt"))
		limit, revoked := 170, rapid.IntRange(0, 2).Draw(t, "revoked")
		var beat *pulse.Observation
		if rapid.Bool().Draw(t, "heartbeat") {
			age := pulse.Millis(rapid.Int64Range(0, 1<<20).Draw(t, "age"))
			limit, beat = 210, &pulse.Observation{
				Passed:     rapid.Bool().Draw(t, "passed"),
				ObservedAt: issuedAt - age,
				Commitment: pulse.Hash{9},
			}
		}
		policy, challenge, sent := approvalAt(issuedAt,
			rapid.Int64Range(1, pulse.MaxInteger).Draw(t, "counter"), beat, revoked)
		data := Pack(NewApproval(sent))
		received := must(Unpack(data)).(*Approval)
		if got := received.Rebuild(policy, challenge); !received.Answers(challenge) || !reflect.DeepEqual(got, sent) {
			t.Fatalf("got  %+v\nsent %+v", got, sent)
		}
		if revoked == 0 && len(data)+frameHeader > limit {
			t.Fatalf("%d bytes", len(data))
		}
	})
}

func TestThePairingHashCoversEveryKeyAndNonce(t *testing.T) {
	var (
		offer  = &Offer{Delegates: make([]pulse.PublicKey, 1)}
		answer Answer
		reveal Reveal
	)
	seen := map[pulse.Hash]bool{}
	for i, change := range []func(){
		func() {},
		func() { offer.Executor[31]++ },
		func() { offer.Commitment[31]++ },
		func() { offer.Name = "other" },
		func() { offer.Delegates[0][31]++ },
		func() { answer.Owner[31]++ },
		func() { answer.Nonce[31]++ },
		func() { reveal.Nonce[31]++ },
	} {
		change()
		hash := PairingHash(offer, &answer, &reveal)
		if seen[hash] {
			t.Errorf("change %d is not covered", i)
		}
		seen[hash] = true
	}
}

func FuzzUnpack(f *testing.F) {
	policy, challenge, approval := approvalAt(1<<40, 7, &pulse.Observation{Passed: true, ObservedAt: 1 << 40}, 1)
	proposal := pulse.Proposal{Scope: pulse.Scope{{Route: "pay"}}}
	for _, m := range []Message{
		&Offer{Executor: pulse.PublicKey{9}, Name: "box", Delegates: make([]pulse.PublicKey, 2)},
		&Answer{Owner: pulse.PublicKey{9}}, &Proposal{routes: make([]proposedRoute, 1)},
		NewEnrolment(proposal, pulse.Ticket{Scope: proposal.Scope}, policy, approval.Revokes),
		&Revocation{Revokes: make(Revokes, 1)},
		&Listing{[]*Challenge{NewChallenge(challenge, []byte("to=x\n"))}},
		NewApproval(approval), &Denial{}, &Reveal{},
		NewHear(pulse.Hear{Revoked: make([]pulse.Tag, 2), Reports: make([]pulse.Report, 2)}, 4), &Receipt{},
		&Sealed{box: []byte("x")},
	} {
		must(unpack(Pack(m)))
		f.Add(Pack(m))
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		m, err := unpack(data)
		if err != nil {
			return
		}
		switch m := m.(type) {
		case *Approval:
			got := m.Rebuild(policy, challenge)
			if pulse.Verify(key.Public(), got.Pulse) == nil && !reflect.DeepEqual(got.Pulse, approval.Pulse) {
				t.Fatalf("another pulse verified: %+v", got.Pulse)
			}
		case *Enrolment:
			_, _, _ = m.Rebuild(key.ID(), proposal)
		case *Proposal:
			_, _, _ = m.Rebuild(key.ID())
		}
		if !bytes.Equal(Pack(m), data) {
			t.Fatal("rebuilding changed the message")
		}
	})
}
