package conformance

import (
	"crypto/sha256"
	"encoding/binary"
	"encoding/hex"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/pulse-qr/pulse-qr/internal/sim/gatetest"
)

// Lists are written by hand here, without package document, so that a fixture can break their grammar.

func number(n int) string      { return string(binary.AppendUvarint(nil, uint64(n))) }
func caption(s string) string  { return number(len(s)) + s }
func items(s ...string) string { return number(len(s)) + strings.Join(s, "") }

func shown(title, text string) string {
	sum := sha256.Sum256([]byte(text))
	return caption(title) + number(0) + number(len(text)) + caption("") + string(sum[:])
}

func unshown(title string, size int) string {
	return caption(title) + number(0) + number(size) + caption("it is not text")
}

func listOf(entries ...string) string {
	salt := kitSeed.bytes("salt")
	forced := caption("Forced") + caption("yes") + number(1)
	return "\x01" + string(salt[:]) + caption("main: 1 commit") + items(forced) + items(entries...)
}

// documentsLine has the executor sign one list, and gives the phone another, with texts.
func documentsLine(f fixture, signedList, list, texts string) []byte {
	s := kitSeed
	body := object{
		"schema": "PULSE-QR-1/challenge", "executor": s.id("executor"), "ticketHash": s.hex("ticket"),
		"session": s.hex("session"), "nonce": s.hex("challenge"), "route": "migrate",
		"payloadHash": s.hex("payload"), "amount": 0, "expiresAt": now,
	}
	if signedList != "" {
		body["documentsHash"] = hashOf([]byte(signedList))
	}
	f.edits = append([]edit{at("challenge", unsigned, func(d *draft) { d.signer = "executor" })}, f.edits...)
	challenge, _ := f.sign(s, "challenge", body)
	line := draft{seed: s, part: "line", body: object{
		"schema": "PULSE-QR-1/inspect-documents", "executorPublicKey": hex.EncodeToString(s.public("executor")),
		"challenge": challenge, "list": hex.EncodeToString([]byte(list)), "texts": hex.EncodeToString([]byte(texts)),
		"acknowledged": false,
	}}
	f.apply(&line, unsigned)
	return fmt.Appendf(nil, "{\"name\":%s,\"expect\":%s,%s\n", encode(f.name), encode(f.expect), encode(line.body)[1:])
}

func generateDocuments() (lines []byte) {
	const a, b, c = "DELETE FROM users;\n", "UPDATE t SET é = 1", "SELECT * FROM logs;"
	first, second := shown("1.sql", a), shown("2.sql", b)
	both, partly := listOf(first, second), listOf(unshown("tool", 1<<40), second)
	signedAs := func(f fixture, list, texts string) { lines = append(lines, documentsLine(f, list, list, texts)...) }
	relisted := func(f fixture, list, texts string) { lines = append(lines, documentsLine(f, both, list, texts)...) }
	acknowledged := set("line.acknowledged", true)

	signedAs(live("whole: two documents"), both, a+b)
	signedAs(live("whole: no list"), "", "")
	signedAs(live("whole: facts only"), listOf(), "")
	signedAs(live("whole: an empty text"), listOf(shown("empty", "")), "")
	signedAs(live("whole: with a warning of a repeat", set("challenge.mayRepeat", true)), both, a+b)
	signedAs(silent("not shown: unacknowledged"), partly, b)
	signedAs(live("not shown: acknowledged", acknowledged), partly, b)
	signedAs(forged("not shown: acknowledged, and the other text missing", acknowledged), partly, "")

	signedAs(forged("texts: altered"), both, c+b)
	signedAs(forged("texts: last byte altered"), both, a+b[:len(b)-1]+"2")
	signedAs(forged("texts: swapped"), both, b+a)
	signedAs(forged("texts: one left out"), both, a)
	signedAs(forged("texts: all left out"), both, "")
	signedAs(forged("texts: one added"), both, a+b+c)
	signedAs(forged("texts: without a list"), "", a)
	signedAs(forged("texts: not UTF-8"), listOf(shown("x", "caf\xe9")), "caf\xe9")
	signedAs(forged("texts: a character split over two"), listOf(shown("x", "\xc3"), shown("y", "\xa9")), "é")

	relisted(forged("list: text altered"), listOf(shown("1.sql", c), second), c+b)
	relisted(forged("list: title altered"), listOf(shown("README", a), second), a+b)
	relisted(forged("list: alarm lowered"), strings.Replace(both, "yes\x01", "yes\x00", 1), a+b)
	relisted(forged("list: swapped"), listOf(second, first), b+a)
	relisted(forged("list: one left out"), listOf(second), b)
	relisted(forged("list: left out"), "", "")
	relisted(forged("list: a text passed off as not shown", acknowledged), listOf(unshown("1.sql", len(a)), second), b)
	relisted(forged("challenge: names no list", set("challenge.documentsHash", absent{})), both, a+b)
	relisted(forged("challenge: hash removed", tamper("challenge.documentsHash", absent{})), "", "")
	relisted(forged("challenge: hash replaced", tamper("challenge.documentsHash", hashOf([]byte(listOf(second))))),
		listOf(second), b)
	relisted(forged("challenge: zeros for no list", set("challenge.documentsHash", zeros)), "", "")
	signedAs(forged("challenge: a stranger's", byStranger("challenge")), both, a+b)
	signedAs(forged("challenge: names another executor", set("challenge.executor", other)), both, a+b)
	signedAs(forged("challenge: mayRepeat is false", set("challenge.mayRepeat", false)), both, a+b)

	signedAs(forged("grammar: version 2"), "\x02"+both[1:], a+b)
	signedAs(forged("grammar: a byte after the end"), both+"\x00", a+b)
	signedAs(forged("grammar: cut short"), both[:len(both)-1], a+b)
	signedAs(forged("grammar: a list of nothing"), both[:33]+"\x00\x00\x00", "")
	signedAs(forged("grammar: a padded number"), strings.Replace(both, "yes\x01", "yes\x81\x00", 1), a+b)
	signedAs(forged("grammar: an unknown format"), strings.Replace(both, "1.sql\x00", "1.sql\x02", 1), a+b)
	signedAs(forged("grammar: a title that is not UTF-8"), listOf(shown("\xff", a)), a)
	signedAs(live("grammar: a title of 400 bytes"), listOf(shown(strings.Repeat("t", 400), a)), a)
	signedAs(forged("grammar: a title of 401 bytes"), listOf(shown(strings.Repeat("t", 401), a)), a)
	tooMany := slices.Repeat([]string{unshown("", 0)}, 257)
	signedAs(forged("grammar: 257 documents", acknowledged), listOf(tooMany...), "")
	signedAs(forged("line: acknowledged is absent", set("line.acknowledged", absent{})), both, a+b)
	signedAs(forged("line: texts in upper case", set("line.texts", strings.ToUpper)), both, a+b)
	return lines
}

func TestBothVerifiersAgreeOnDocuments(t *testing.T) {
	results, questions, err := read(generateDocuments())
	gatetest.Check(err)
	askTheGate(results, questions)
	wantAgreement(t, results)
	wantConformance(t, generateDocuments(), python(t))
}
