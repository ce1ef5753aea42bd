package conformance

import (
	"bytes"
	"crypto/ed25519"
	"encoding/hex"
	"flag"
	"os"
	"testing"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/pulse-qr/pulse-qr/internal/act/payload"
	"github.com/pulse-qr/pulse-qr/internal/sim/gatetest"
	"github.com/pulse-qr/pulse-qr/pulse"
)

var update = flag.Bool("update", false, "write the data files anew")

func TestTheDataFilesAreCurrent(t *testing.T) {
	for name, want := range map[string][]byte{
		"fixtures.jsonl": generate(kitSeed), "documents.jsonl": generateDocuments(), "golden.json": golden(t),
		"assertions.jsonl": generateAssertions(),
	} {
		if *update {
			gatetest.Check(os.WriteFile(name, want, 0o644))
		}
		if !bytes.Equal(gatetest.Must(os.ReadFile(name)), want) {
			t.Errorf("%s is out of date; run go test ./conformance -update", name)
		}
	}
}

func TestEachFixtureDiffersFromTheOthers(t *testing.T) {
	results, questions, err := read(generate(kitSeed))
	gatetest.Check(err)
	seen := map[string]string{}
	for i, question := range lines(questions) {
		for _, text := range []string{results[i].Name, string(question)} {
			if earlier, twice := seen[text]; twice {
				t.Errorf("%q repeats %q", results[i].Name, earlier)
			}
			seen[text] = results[i].Name
		}
	}
}

type goldenFile struct {
	t       *testing.T
	Note    string            `json:"note"`
	Keys    map[string]object `json:"keys"`
	Private object            `json:"private"`
	Form    string            `json:"form"`
	Payload string            `json:"payload"`
	Objects []object          `json:"objects"`
}

// add records a signed value, and checks that the bytes are the ones under the signature.
func add[T pulse.Object](file *goldenFile, signer string, value T) T {
	wire := gatetest.Must(pulse.Canonical(value))
	var body map[string]raw
	var envelope pulse.Envelope
	gatetest.Check(json.Unmarshal(wire, &body))
	gatetest.Check(json.Unmarshal(wire, &envelope))
	delete(body, "signature")
	message := envelope.Schema + "\n" + string(encode(body))
	if !ed25519.Verify(kitSeed.public(signer), []byte(message), envelope.Signature[:]) {
		file.t.Errorf("%s is not signed as the docs say", envelope.Schema)
	}
	file.Objects = append(file.Objects, object{
		"signer":      signer,
		"signedBytes": message,
		"wire":        string(wire),
		"hash":        hashOf(wire),
	})
	return value
}

func golden(t *testing.T) []byte {
	file := &goldenFile{t: t, Note: "Test keys only. See docs/signed-formats.md.", Keys: map[string]object{}}
	key := func(name string) pulse.Key {
		key := pulse.KeyFromSeed(kitSeed.bytes(name))
		file.Keys[name] = object{"seed": kitSeed.hex(name), "publicKey": key.Public(), "id": key.ID()}
		return key
	}
	owner, executor, delegate := key("owner"), key("executor"), key("delegate")
	const now = gatetest.Start
	named := kitSeed.bytes
	form := payload.Form{
		Route: "pay", Title: "Pay", Amount: "amount", Currency: "EUR", Decimals: 2, Digest: named("route"),
		Fields: []payload.Field{{Name: "to", Label: "Payee", Max: 200}, {Name: "amount", Type: payload.Money}},
	}
	act := gatetest.Must(form.Compose([]payload.Arg{{Name: "to", Value: "José"}, {Name: "amount", Value: "12.5"}}))
	file.Form, file.Payload = hex.EncodeToString(form.Encode()), string(act)
	scope := pulse.Scope{{Route: form.Route, RouteHash: form.Hash(), MaxAmount: 25000}}
	band, reading := pulse.Band{Min: 45, Max: 160}, pulse.Reading{BPM: 64, ObservedAt: now - 500, Contact: true}
	file.Private = object{
		"band":        band,
		"bandSalt":    kitSeed.hex("band"),
		"reading":     reading,
		"readingSalt": kitSeed.hex("reading"),
	}

	add(file, "executor", gatetest.Must(pulse.Sign(executor, pulse.Proposal{
		Executor:     executor.ID(),
		Delegate:     delegate.ID(),
		DelegateName: "agent",
		Scope:        scope,
		MaxUses:      20,
		Lifetime:     3_600_000,
		Nonce:        named("ticket"),
	})))
	ticket := add(file, "owner", gatetest.Must(pulse.Sign(owner, pulse.Ticket{
		Issuer:    owner.ID(),
		Audience:  executor.ID(),
		Delegate:  delegate.ID(),
		Scope:     scope,
		MaxUses:   20,
		IssuedAt:  now,
		ExpiresAt: now + 3_600_000,
		Nonce:     named("ticket"),
	})))
	binding := ticket.Binding()
	policy := add(file, "owner", gatetest.Must(pulse.Sign(owner, pulse.Policy{
		Binding: binding, Heartbeat: pulse.NewHeartbeatPolicy(pulse.SourceBluetooth, band.Commitment(named("band"))),
	})))
	challenge := add(file, "executor", gatetest.Must(pulse.Sign(executor, pulse.Challenge{
		Executor: executor.ID(), TicketHash: binding.TicketHash, Session: named("session"), Nonce: named("challenge"),
		Route: "pay", PayloadHash: pulse.Sum(act), Amount: 1250, ExpiresAt: now + 120_000,
	})))
	challengeHash := pulse.HashOf(challenge)
	add(file, "delegate", gatetest.Must(pulse.SignRequest(delegate, challenge)))
	add(file, "executor", gatetest.Must(pulse.Sign(executor, pulse.Hear{
		Executor:  executor.ID(),
		Session:   challenge.Session,
		IssuedAt:  now,
		ExpiresAt: now + 10_000,
		Open:      challengeHash.Tag(),
		Ticket:    binding.TicketHash.Tag(),
	})))
	add(file, "owner", gatetest.Must(pulse.Sign(owner, pulse.Permit{
		Binding:       binding,
		ChallengeHash: challengeHash,
		RevokesHash:   pulse.HashOf([]pulse.Revoke{}),
		ExpiresAt:     now + 30_000,
	})))
	beat := pulse.Pulse{
		Binding:    binding,
		PolicyHash: pulse.HashOf(policy),
		Session:    challenge.Session,
		Counter:    70,
		IssuedAt:   now,
		ExpiresAt:  now + pulse.Window,
	}
	beat.Heartbeat = &pulse.Observation{
		Passed:     true,
		ObservedAt: reading.ObservedAt,
		Commitment: pulse.ReadingCommitment(beat, &reading, named("reading")),
	}
	add(file, "owner", gatetest.Must(pulse.Sign(owner, beat)))
	add(file, "owner", gatetest.Must(pulse.Sign(owner, pulse.Denial{Binding: binding, ChallengeHash: challengeHash})))
	add(file, "owner", gatetest.Must(pulse.Sign(owner, pulse.Revoke{Binding: binding})))
	receipt := add(file, "executor", gatetest.Must(pulse.Sign(executor, pulse.Receipt{
		Executor:  executor.ID(),
		Sequence:  1,
		IssuedAt:  now + 1000,
		Outcome:   "ALLOW",
		Subject:   challengeHash,
		EntryHash: named("entry"),
	})))
	add(file, "executor",
		gatetest.Must(pulse.Sign(executor, pulse.Checkpoint{
			ExecutorKey: executor.Public(),
			ChainLength: 1,
			ChainHead:   pulse.HashOf(receipt),
		})))
	return append(gatetest.Must(json.Marshal(file, json.Deterministic(true), jsontext.WithIndent("  "))), '\n')
}
