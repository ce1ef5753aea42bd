package pulse_test

import (
	"bytes"
	"crypto/rand"
	"encoding/json"
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/pulse-qr/pulse-qr/pulse"
)

type vectors struct {
	IssuerSeed                                         pulse.Nonce
	IssuerPublicKey                                    pulse.PublicKey
	IssuerID                                           pulse.Hash
	PrivateBand, PrivateReading, Ticket, Policy, Pulse string
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func decode[T any](text string) (value T) {
	err := json.Unmarshal([]byte(text), &value)
	return must(value, err)
}

func golden() vectors { return decode[vectors](string(must(os.ReadFile("testdata/golden.json")))) }

func TestGoldenBytes(t *testing.T) {
	g := golden()
	key := pulse.KeyFromSeed(g.IssuerSeed)
	if key.Public() != g.IssuerPublicKey || key.ID() != g.IssuerID {
		t.Fatalf("key %v has id %v", key.Public(), key.ID())
	}
	ticket := must(pulse.Sign(key, must(pulse.Parse[pulse.Ticket]([]byte(g.Ticket)))))
	policy := must(pulse.Parse[pulse.Policy]([]byte(g.Policy)))
	beat := must(pulse.Parse[pulse.Pulse]([]byte(g.Pulse)))

	band := decode[struct {
		Band pulse.Band
		Salt pulse.Nonce
	}](g.PrivateBand)
	policy = must(pulse.Sign(key, pulse.Policy{
		Binding:   ticket.Binding(),
		Heartbeat: pulse.NewHeartbeatPolicy(policy.Heartbeat.Source, band.Band.Commitment(band.Salt)),
	}))
	private := decode[struct {
		Reading pulse.Reading
		Salt    pulse.Nonce
	}](g.PrivateReading)
	beat.PolicyHash = pulse.HashOf(policy)
	beat.Heartbeat.Commitment = pulse.ReadingCommitment(beat, &private.Reading, private.Salt)

	for want, object := range map[string]any{g.Ticket: ticket, g.Policy: policy, g.Pulse: must(pulse.Sign(key, beat))} {
		if got := must(pulse.Canonical(object)); string(got) != want {
			t.Errorf("got  %s\nwant %s", got, want)
		}
	}
}

func TestParseRefusesOneFaultAtATime(t *testing.T) {
	wire := golden().Pulse
	for fault, edit := range map[string][2]string{
		"fraction":        {`:42,`, `:42.0,`},
		"exponent":        {`:42,`, `:42e0,`},
		"negative zero":   {`:42,`, `:-0,`},
		"zero counter":    {`:42,`, `:0,`},
		"unsafe integer":  {`:42,`, `:9007199254740992,`},
		"quoted number":   {`:42,`, `:"42",`},
		"null member":     {`"passed":true`, `"passed":null`},
		"missing member":  {`,"passed":true`, ``},
		"extra member":    {`"passed":true`, `"passed":true,"bpm":1`},
		"duplicate":       {`"counter":42`, `"counter":42,"\u0063ounter":42`},
		"wrong-case name": {`"counter"`, `"Counter"`},
		"upper-case hex":  {`e5f60b`, `E5F60B`},
		"short hex":       {`e5f60b`, `e5f6`},
		"other schema":    {`"PULSE-1"`, `"PULSE-2"`},
		"long window":     {`336310`, `336311`},
		"trailing value":  {`997"}`, `997"}{}`},
		"byte order mark": {`{"counter"`, "\uFEFF" + `{"counter"`},
		"deep nesting":    {`:42,`, `:` + strings.Repeat("[", 9000) + `,`},
		"over the limit":  {`:42,`, `:42,` + strings.Repeat(" ", pulse.MaxWireBytes)},
	} {
		if _, err := pulse.Parse[pulse.Pulse]([]byte(strings.Replace(wire, edit[0], edit[1], 1))); err == nil {
			t.Errorf("%s was accepted", fault)
		}
	}
}

func TestSignRefusesWhatTheGrammarLacks(t *testing.T) {
	key := must(pulse.NewKey(rand.Reader))
	outsideGrammar := []pulse.Challenge{{Route: "é"}, {Route: "\x7f"}, {Route: "\xff"}, {Amount: -1}, {Amount: 1 << 53}}
	for _, challenge := range outsideGrammar {
		if _, err := pulse.Sign(key, challenge); err == nil {
			t.Errorf("signed %+v", challenge)
		}
	}
}

func TestASignatureServesOneSchema(t *testing.T) {
	key := must(pulse.NewKey(rand.Reader))
	revoke := must(pulse.Sign(key, pulse.Revoke{}))
	revoke.Schema = "PULSE-QR-1/denial"
	if pulse.Verify(key.Public(), revoke) == nil {
		t.Error("a relabelled revoke verified")
	}
}

func TestKeysDoNotPrint(t *testing.T) {
	key := must(pulse.NewKey(rand.Reader))
	if got := fmt.Sprintf("%v %x %#v", key, key, key); strings.ContainsAny(got, "0123456789") {
		t.Errorf("printed %s", got)
	}
}

func reencodes[T pulse.Object](t *testing.T, wire []byte) {
	object, err := pulse.Parse[T](wire)
	if err != nil {
		return
	}
	text := must(pulse.Canonical(object))
	if again := must(pulse.Canonical(must(pulse.Parse[T](text)))); !bytes.Equal(text, again) {
		t.Fatalf("%s came back as %s", text, again)
	}
}

func FuzzParse(f *testing.F) {
	g := golden()
	for _, seed := range []string{g.Ticket, g.Policy, g.Pulse, `null`, `{"scope":[null]}`} {
		f.Add([]byte(seed))
	}
	f.Fuzz(func(t *testing.T, wire []byte) {
		reencodes[pulse.Ticket](t, wire)
		reencodes[pulse.Policy](t, wire)
		reencodes[pulse.Pulse](t, wire)
	})
}

func Example() {
	owner, _ := pulse.NewKey(rand.Reader)
	revoke, _ := pulse.Sign(owner, pulse.Revoke{Binding: pulse.Binding{Issuer: owner.ID()}})
	wire, _ := pulse.Canonical(revoke)

	received, _ := pulse.Parse[pulse.Revoke](wire)
	fmt.Println(pulse.Verify(owner.Public(), received))

	received.TicketHash[0] ^= 1
	fmt.Println(pulse.Verify(owner.Public(), received))
	// Output:
	// <nil>
	// the signature does not match
}
