package conformance

import (
	"crypto/ed25519"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"maps"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/pulse-qr/pulse-qr/internal/sim/gatetest"
	"github.com/pulse-qr/pulse-qr/pulse"
)

// The generator signs plain maps, without package pulse, so that a fixture can
// break the grammar under a good signature.

type (
	object = map[string]any
	// raw is JSON text that goes in as it stands.
	raw = jsontext.Value
	// seed names a family of keys and nonces.
	seed string
)

const (
	kitSeed seed = "PULSE-QR-1 conformance"
	now          = int64(gatetest.Start)
)

func (s seed) bytes(label string) [32]byte { return sha256.Sum256([]byte(string(s) + "/" + label)) }
func (s seed) hex(label string) string     { return fmt.Sprintf("%x", s.bytes(label)) }

func (s seed) key(label string) ed25519.PrivateKey {
	secret := s.bytes(label)
	return ed25519.NewKeyFromSeed(secret[:])
}

func (s seed) public(label string) []byte { return s.key(label)[ed25519.SeedSize:] }
func (s seed) id(label string) string     { return hashOf(s.public(label)) }

func hashOf(data []byte) string { return fmt.Sprintf("%x", sha256.Sum256(data)) }

func encode(value any) []byte { return gatetest.Must(json.Marshal(value, json.Deterministic(true))) }

// fixture is a LIVE case and the edits that make it what it is.
type fixture struct {
	name   string
	expect pulse.State
	edits  []edit
}

// edit changes a draft. It is called at each stage, and acts at its own.
type edit func(*draft)

// draft is one of a fixture's four parts: ticket, policy, pulse or line.
type draft struct {
	seed
	part, stage string
	body        object
	signer      string
	prefix      string // what precedes the body in the signed bytes
	wire        string
}

const (
	unsigned = "unsigned"
	signed   = "signed"
	written  = "written"
)

func at(part, stage string, change edit) edit {
	return func(d *draft) {
		if d.part == part && d.stage == stage {
			change(d)
		}
	}
}

type absent struct{}

// put changes the member at a path such as "heartbeat.passed". "scope" leads to its first grant.
func put(path string, value any) edit {
	return func(d *draft) {
		parent := d.body
		outer, name, nested := strings.Cut(path, ".")
		if !nested {
			name = outer
		} else if grants, ok := parent[outer].([]object); ok {
			parent = grants[0]
		} else {
			parent = parent[outer].(object)
		}
		switch value := value.(type) {
		case absent:
			delete(parent, name)
		case func(string) string:
			parent[name] = value(parent[name].(string))
		case object:
			parent[name] = maps.Clone(value)
		default:
			parent[name] = value
		}
	}
}

// set changes a member, as in "pulse.counter", before the owner signs.
func set(path string, value any) edit {
	part, path, _ := strings.Cut(path, ".")
	return at(part, unsigned, put(path, value))
}

// tamper changes it afterwards.
func tamper(path string, value any) edit {
	part, path, _ := strings.Cut(path, ".")
	return at(part, signed, put(path, value))
}

// rewrite changes a part's wire text.
func rewrite(part string, change func(string) string) edit {
	return at(part, written, func(d *draft) { d.wire = change(d.wire) })
}

func replace(part, old, with string) edit {
	return rewrite(part, func(wire string) string { return strings.Replace(wire, old, with, 1) })
}

func all(edits ...edit) edit {
	return func(d *draft) {
		for _, edit := range edits {
			edit(d)
		}
	}
}

func (f fixture) apply(d *draft, stage string) {
	d.stage = stage
	all(f.edits...)(d)
}

func (f fixture) sign(s seed, part string, body object) (wire, hash string) {
	d := draft{seed: s, part: part, body: body, signer: "owner"}
	f.apply(&d, unsigned)
	if d.prefix == "" {
		d.prefix = fmt.Sprint(body["schema"], "\n")
	}
	body["signature"] = hex.EncodeToString(ed25519.Sign(s.key(d.signer), append([]byte(d.prefix), encode(body)...)))
	f.apply(&d, signed)
	d.wire = string(encode(body))
	f.apply(&d, written)
	return d.wire, hashOf(encode(body))
}

func (f fixture) line(s seed) []byte {
	issuer, executor := s.id("owner"), s.id("executor")
	ticket, ticketHash := f.sign(s, "ticket", object{
		"schema": "PULSE-QR-1/ticket", "issuer": issuer, "audience": executor, "delegate": s.id("delegate"),
		"scope":   []object{{"route": "pay", "routeHash": s.hex("route"), "maxAmount": 25000}},
		"maxUses": 20, "issuedAt": now - 60_000, "expiresAt": now + 3_600_000, "nonce": s.hex("ticket"),
	})
	bound := func(body object) object {
		maps.Copy(body, object{"issuer": issuer, "executor": executor, "ticketHash": ticketHash})
		return body
	}
	policy, policyHash := f.sign(s, "policy", bound(object{
		"schema":    "PULSE-1/policy",
		"heartbeat": object{"mode": "required", "source": "ble-hr", "commitment": s.hex("band")},
	}))
	beat, _ := f.sign(s, "pulse", bound(object{
		"schema": "PULSE-1", "policyHash": policyHash, "session": s.hex("session"),
		"counter": 70, "issuedAt": now - 1000, "expiresAt": now + 4000,
		"heartbeat": object{"passed": true, "observedAt": now - 1500, "commitment": s.hex("reading")},
	}))
	line := draft{seed: s, part: "line", body: object{
		"schema": "PULSE-QR-1/inspect", "issuerPublicKey": hex.EncodeToString(s.public("owner")), "executor": executor,
		"ticket": ticket, "policy": policy, "pulse": beat, "session": s.hex("session"),
		"now": now, "highWater": 69, "used": false, "revoked": false, "acceptTestSensors": false,
	}}
	f.apply(&line, unsigned)
	return fmt.Appendf(nil, "{\"name\":%s,\"expect\":%s,%s\n", encode(f.name), encode(f.expect), encode(line.body)[1:])
}

func generate(s seed) (lines []byte) {
	for _, f := range cases() {
		lines = append(lines, f.line(s)...)
	}
	return lines
}
