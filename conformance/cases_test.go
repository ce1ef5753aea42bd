package conformance

import (
	"encoding/hex"
	"math/big"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/pulse-qr/pulse-qr/internal/sim/gatetest"
	"github.com/pulse-qr/pulse-qr/pulse"
)

func expecting(state pulse.State) func(string, ...edit) fixture {
	return func(name string, edits ...edit) fixture { return fixture{name, state, edits} }
}

var (
	live, silent, used       = expecting(pulse.Live), expecting(pulse.Silent), expecting(pulse.Used)
	forged, expired, revoked = expecting(pulse.Forged), expecting(pulse.Expired), expecting(pulse.Revoked)

	zeros, other = strings.Repeat("0", 64), strings.Repeat("e", 64)
	offPolicy    = set("policy.heartbeat", object{"mode": "off", "source": "none", "commitment": zeros})
	pulseOnly    = all(offPolicy, set("pulse.heartbeat", nil))
)

func pulseAge(age int64) edit {
	return all(set("pulse.issuedAt", now-age), set("pulse.expiresAt", now-age+5000))
}

func byStranger(part string) edit {
	return at(part, unsigned, func(d *draft) { d.signer = "stranger" })
}

func cases() []fixture {
	return slices.Concat(leaseCases(), priorityCases(), grammarCases(), wireCases(), lineCases(),
		objectCases("ticket",
			"schema issuer audience delegate scope maxUses issuedAt expiresAt nonce "+
				"scope.route scope.routeHash scope.maxAmount", "issuer audience"),
		objectCases("policy",
			"schema issuer executor ticketHash heartbeat heartbeat.mode heartbeat.source heartbeat.commitment",
			"issuer executor ticketHash"),
		objectCases("pulse",
			"schema issuer executor ticketHash policyHash session counter issuedAt expiresAt heartbeat "+
				"heartbeat.passed heartbeat.observedAt heartbeat.commitment", "issuer executor ticketHash policyHash"))
}

func leaseCases() []fixture {
	testSensor := set("policy.heartbeat.source", "fixture")
	return []fixture{
		live("lease: with a heartbeat"),
		live("lease: PULSE ONLY", pulseOnly),
		silent("lease: null pulse", set("line.pulse", nil)),
		silent("lease: absent pulse", set("line.pulse", absent{})),
		silent("lease: another session", set("pulse.session", other)),
		used("lease: pulse consumed", set("line.used", true)),
		used("lease: ticket with no uses", set("ticket.maxUses", 0)),
		revoked("lease: revoked", set("line.revoked", true)),
		live("lease: route without amounts", set("ticket.scope.maxAmount", 0)),

		live("time: pulse 0 ms old", pulseAge(0)),
		live("time: pulse 2,000 ms old", pulseAge(2000)),
		live("time: pulse 4,999 ms old", pulseAge(4999)),
		silent("time: pulse 5,000 ms old", pulseAge(5000)),
		silent("time: pulse 40,000 ms old", pulseAge(40_000)),
		silent("time: pulse 1 ms early", pulseAge(-1)),
		silent("time: pulse 2^32 ms old", pulseAge(1<<32)),
		live("time: ticket ends in 1 ms", set("ticket.expiresAt", now+1)),
		expired("time: ticket ends now", set("ticket.expiresAt", now)),
		live("time: ticket begins now", set("ticket.issuedAt", now)),
		silent("time: ticket begins in 1 ms", set("ticket.issuedAt", now+1)),

		live("counter: first", set("pulse.counter", 1), set("line.highWater", 0)),
		live("counter: largest", set("pulse.counter", int64(pulse.MaxInteger))),
		live("counter: past 32 bits", set("pulse.counter", int64(1<<32))),
		live("counter: longer than the mark", set("pulse.counter", 100)),
		silent("counter: equal to the mark", set("pulse.counter", 69)),
		silent("counter: below the mark", set("pulse.counter", 7)),
		silent("counter: exhausted", set("pulse.counter", int64(pulse.MaxInteger)),
			set("line.highWater", int64(pulse.MaxInteger))),

		silent("heartbeat: failed", set("pulse.heartbeat.passed", false)),
		live("heartbeat: 0 ms old", set("pulse.heartbeat.observedAt", now)),
		live("heartbeat: 14,999 ms old", set("pulse.heartbeat.observedAt", now-14_999)),
		silent("heartbeat: 15,000 ms old", set("pulse.heartbeat.observedAt", now-15_000)),
		silent("heartbeat: 1 ms ahead", set("pulse.heartbeat.observedAt", now+1)),
		forged("heartbeat: null though required", set("pulse.heartbeat", nil)),
		forged("heartbeat: present though off", offPolicy),
		forged("heartbeat: test sensor refused", testSensor),
		forged("heartbeat: test sensor refused by default", testSensor, set("line.acceptTestSensors", absent{})),
		live("heartbeat: test sensor accepted", testSensor, set("line.acceptTestSensors", true)),

		forged("signature: failed heartbeat made to pass",
			set("pulse.heartbeat.passed", false), tamper("pulse.heartbeat.passed", true)),
		forged("signature: counter raised", tamper("pulse.counter", 71)),
		forged("signature: budget raised", tamper("ticket.scope.maxAmount", 25001)),
		forged("signature: band changed", tamper("policy.heartbeat.commitment", other)),
		forged("binding: executor is another", set("line.executor", other)),
		forged("binding: pinned owner is another", at("line", unsigned, func(d *draft) {
			d.body["issuerPublicKey"] = hex.EncodeToString(d.public("stranger"))
		})),
		forged("binding: pinned key is zero", set("line.issuerPublicKey", zeros)),
	}
}

// priorityCases pairs each cause with every weaker one.
func priorityCases() (fixtures []fixture) {
	causes := []fixture{
		forged("forged policy", byStranger("policy")),
		revoked("revoked", set("line.revoked", true)),
		expired("expired", set("ticket.expiresAt", now)),
		forged("forged pulse", byStranger("pulse")),
		silent("stale pulse", pulseAge(5000)),
		used("consumed", set("line.used", true)),
	}
	for i, first := range causes {
		for _, second := range causes[i+1:] {
			fixtures = append(fixtures, fixture{
				"priority: " + first.name + " before " + second.name,
				first.expect,
				slices.Concat(first.edits, second.edits),
			})
		}
	}
	return append(fixtures,
		revoked("priority: revoked before unreadable pulse", set("line.revoked", true), set("line.pulse", "{")),
		forged("priority: forged ticket before its own expiry", tamper("ticket.expiresAt", now)),
		silent("priority: failed heartbeat before consumed",
			set("pulse.heartbeat.passed", false), set("line.used", true)))
}

// objectCases are the faults that any signed object can have.
func objectCases(part, members, bindings string) []fixture {
	signature := func(change func(string) string) edit { return tamper(part+".signature", change) }
	prefix := func(text string) edit { return at(part, unsigned, func(d *draft) { d.prefix = text }) }
	fixtures := []fixture{
		forged("signature: "+part+" by a stranger", byStranger(part)),
		forged("signature: "+part+" under another schema", prefix("PULSE-QR-1/permit\n")),
		forged("signature: "+part+" has none", tamper(part+".signature", absent{})),
		forged("signature: "+part+" has zeros", tamper(part+".signature", zeros+zeros)),
		forged("signature: "+part+" has it short", signature(func(s string) string { return s[2:] })),
		forged("signature: "+part+" has it in upper case", signature(strings.ToUpper)),
		forged("signature: "+part+" has S plus the group order", signature(addGroupOrder)),
		forged("grammar: "+part+" of a later version",
			set(part+".schema", func(s string) string { return strings.Replace(s, "1", "2", 1) })),
		forged("grammar: "+part+" with an extra member", set(part+".lowRisk", true)),
		forged("grammar: "+part+" with an unsigned extra member", replace(part, `{`, `{"__proto__":null,`)),
		forged("wire: "+part+" with a duplicate member", replace(part, `{`, `{"issuer":"`+other+`",`)),
		forged("wire: "+part+" with a wrong-case member", replace(part, `"issuer"`, `"Issuer"`)),
		forged("wire: "+part+" cut short", rewrite(part, func(s string) string { return s[:len(s)-1] })),
		live("wire: "+part+" indented with CRLF", rewrite(part, indent)),
	}
	for member := range strings.FieldsSeq(members) {
		fixtures = append(fixtures, forged("grammar: "+part+" without "+member, set(part+"."+member, absent{})))
	}
	for member := range strings.FieldsSeq(bindings) {
		fixtures = append(fixtures, forged("binding: "+part+" with another "+member, set(part+"."+member, other)))
	}
	return fixtures
}

func grammarCases() []fixture {
	grant := object{"route": "pay", "routeHash": other, "maxAmount": 1}
	return []fixture{
		forged("grammar: window of 4,999 ms", set("pulse.expiresAt", now+3999)),
		forged("grammar: window of 5,001 ms", set("pulse.expiresAt", now+4001)),
		forged("grammar: counter 0", set("pulse.counter", 0)),
		forged("grammar: counter 2^53", set("pulse.counter", int64(1<<53))),
		forged("grammar: counter 2^64 + 70", set("pulse.counter", raw("18446744073709551686"))),
		forged("grammar: counter as a string", set("pulse.counter", "70")),
		forged("grammar: counter with a fraction", set("pulse.counter", 70.5)),
		forged("grammar: true as a number", set("ticket.maxUses", true)),
		forged("grammar: 1 as a boolean", set("pulse.heartbeat.passed", 1)),
		forged("grammar: null as a boolean", set("pulse.heartbeat.passed", nil)),
		forged("grammar: null as a number", set("ticket.scope.maxAmount", nil)),
		forged("grammar: negative budget", set("ticket.scope.maxAmount", -1)),
		forged("grammar: hex in upper case", set("ticket.nonce", strings.ToUpper)),
		forged("grammar: hex one byte short", set("ticket.nonce", other[2:])),
		forged("grammar: hex with a newline", set("ticket.nonce", other+"\n")),
		forged("grammar: not hex", set("pulse.heartbeat.commitment", strings.Repeat("g", 64))),
		forged("grammar: heart rate in the pulse", set("pulse.heartbeat.bpm", 64)),
		forged("grammar: band in the policy", set("policy.heartbeat.min", 50)),
		forged("grammar: PULSE ONLY without heartbeat", offPolicy, set("pulse.heartbeat", absent{})),
		forged("grammar: unknown mode", set("policy.heartbeat.mode", "optional")),
		forged("grammar: unknown source", set("policy.heartbeat.source", "camera")),
		forged("grammar: required from no source", set("policy.heartbeat.source", "none")),
		forged("grammar: required with zero commitment", set("policy.heartbeat.commitment", zeros)),
		forged("grammar: off with a commitment",
			set("policy.heartbeat", object{"mode": "off", "source": "none", "commitment": other}),
			set("pulse.heartbeat", nil)),
		forged("grammar: off with a source",
			set("policy.heartbeat", object{"mode": "off", "source": "ble-hr", "commitment": zeros}),
			set("pulse.heartbeat", nil)),
		forged("grammar: null scope", set("ticket.scope", nil)),
		forged("grammar: route twice", set("ticket.scope", []object{grant, grant})),
		forged("grammar: route not ASCII", set("ticket.scope.route", "café")),
		forged("grammar: route with a tab", set("ticket.scope.route", "pay\t")),
		forged("grammar: route with DEL", set("ticket.scope.route", "pay\x7f")),
		live("grammar: route with characters that some escape", set("ticket.scope.route", `<a> & 'b' / "c" \ ~`)),
	}
}

func wireCases() []fixture {
	counter := func(text string) edit { return replace("pulse", `"counter":70`, `"counter":`+text) }
	padTo := func(size int) edit {
		return rewrite("pulse", func(s string) string { return s + strings.Repeat(" ", size-len(s)) })
	}
	return []fixture{
		live("wire: members reordered", replace("pulse", `"counter":70,`, ``),
			replace("pulse", `"schema"`, `"counter":70,"schema"`)),
		live("wire: needless escapes", replace("policy", `PULSE-1/policy`, `\u0050ULSE-1\/policy`)),
		live("wire: 65,536 bytes", padTo(65_536)),
		forged("wire: 65,537 bytes", padTo(65_537)),
		forged("wire: 70.0", counter("70.0")),
		forged("wire: 7e1", counter("7e1")),
		forged("wire: 070", counter("070")),
		forged("wire: +70", counter("+70")),
		forged("wire: NaN", counter("NaN")),
		forged("wire: negative zero", set("ticket.scope.maxAmount", 0),
			replace("ticket", `"maxAmount":0`, `"maxAmount":-0`)),
		forged("wire: same member twice", counter(`70,"counter":70`)),
		forged("wire: duplicate behind an escape", counter(`70,"\u0063ounter":70`)),
		forged("wire: duplicate in a nested object", replace("pulse", `"passed"`, `"passed":false,"passed"`)),
		forged("wire: comment", counter("70/**/")),
		forged("wire: trailing comma", replace("pulse", `true}`, `true,}`)),
		forged("wire: form feed as white space", counter("\f70")),
		forged("wire: byte order mark", replace("pulse", `{`, "\uFEFF{")),
		forged("wire: second value", rewrite("pulse", func(s string) string { return s + "{}" })),
		forged("wire: inside an array", rewrite("pulse", func(s string) string { return "[" + s + "]" })),
		forged("wire: nested 2,000 deep", counter(strings.Repeat("[", 2000)+strings.Repeat("]", 2000))),
		forged("wire: empty", set("line.pulse", "")),
		forged("wire: the text null", set("line.pulse", "null")),
	}
}

func lineCases() []fixture {
	fixtures := []fixture{
		forged("line: later version", set("line.schema", "PULSE-QR-2/inspect")),
		forged("line: unknown member", set("line.Revoked", true)),
		forged("line: null revoked", set("line.revoked", nil)),
		forged("line: negative highWater", set("line.highWater", -1)),
		forged("line: now past 2^53", set("line.now", int64(1<<53))),
		forged("line: now as a string", set("line.now", "1800000000000")),
		forged("line: pulse as an object", set("line.pulse", object{})),
	}
	for member := range strings.FieldsSeq("schema session now highWater used revoked") {
		fixtures = append(fixtures, forged("line: without "+member, set("line."+member, absent{})))
	}
	return fixtures
}

func indent(wire string) string {
	text := raw(wire)
	gatetest.Check(text.Indent(jsontext.WithIndent("\t")))
	return " " + strings.ReplaceAll(string(text), "\n", "\r\n") + "\r\n"
}

// addGroupOrder gives the second signature that a verifier without RFC 8032's range check accepts.
func addGroupOrder(signature string) string {
	data := gatetest.Must(hex.DecodeString(signature))
	s := data[32:]
	sum, _ := new(big.Int).SetString("1000000000000000000000000000000014def9dea2f79cd65812631a5cf5d3ed", 16)
	slices.Reverse(s)
	sum.Add(sum, new(big.Int).SetBytes(s)).FillBytes(s)
	slices.Reverse(s)
	return hex.EncodeToString(data)
}
