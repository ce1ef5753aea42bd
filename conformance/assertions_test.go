package conformance

import (
	"crypto"
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/sha256"
	"encoding/asn1"
	"encoding/base64"
	"encoding/hex"
	"fmt"
	"math/big"
	"slices"
	"strings"
	"testing"

	"github.com/pulse-qr/pulse-qr/internal/sim/gatetest"
)

// Assertions are made by hand here, without package pulse, so that a fixture can break one under a good signature.

const siteHost = "phone.example.org"

func (s seed) passkey(label string) *ecdsa.PrivateKey {
	secret := s.bytes(label)
	return gatetest.Must(ecdsa.ParseRawPrivateKey(elliptic.P256(), secret[:]))
}

// ceremony is what a browser and its passkey are asked, and what they put in their answer.
type ceremony struct {
	covered            []string
	signer             string
	origin, host       string
	flags              byte
	counter            string // and whatever follows it
	client, with       string // a replacement in the client data
	askedFor, prefixed string
}

func (c ceremony) line(f fixture) []byte {
	asked := sha256.Sum256(slices.Concat([]byte(c.prefixed), gatetest.Must(hex.DecodeString(c.askedFor))))
	clientData := fmt.Sprintf(`{"type":"webauthn.get","challenge":"%s","origin":"%s","crossOrigin":false}`,
		base64.RawURLEncoding.EncodeToString(asked[:]), c.origin)
	clientData = strings.Replace(clientData, c.client, c.with, 1)
	party, clientHash := sha256.Sum256([]byte(c.host)), sha256.Sum256([]byte(clientData))
	data := slices.Concat(party[:], []byte{c.flags}, []byte(c.counter))
	digest := sha256.Sum256(slices.Concat(data, clientHash[:]))
	var pair struct{ R, S *big.Int }
	// Without randomness the signature is RFC 6979's, so the file stays the same.
	gatetest.Must(asn1.Unmarshal(gatetest.Must(kitSeed.passkey(c.signer).Sign(nil, digest[:], crypto.SHA256)), &pair))

	key := gatetest.Must(kitSeed.passkey("passkey").PublicKey.Bytes())
	line := draft{seed: kitSeed, part: "line", body: object{
		"schema": "PULSE-QR-1/inspect-assertion", "challengeHash": kitSeed.hex("act"),
		"passkey": object{"key": hex.EncodeToString(key[1:]), "origin": c.origin},
		"assertion": object{
			"challenges": c.covered, "authenticatorData": hex.EncodeToString(data), "clientData": clientData,
			"signature": fmt.Sprintf("%064x%064x", pair.R, pair.S),
		},
	}}
	f.apply(&line, unsigned)
	return fmt.Appendf(nil, "{\"name\":%s,\"expect\":%s,%s\n", encode(f.name), encode(f.expect), encode(line.body)[1:])
}

func generateAssertions() (lines []byte) {
	act, second := kitSeed.hex("act"), kitSeed.hex("second act")
	add := func(f fixture, edits ...func(*ceremony)) {
		c := ceremony{
			covered: []string{act}, askedFor: act, prefixed: "PULSE-QR-1/assertion\n", signer: "passkey",
			origin: "https://" + siteHost, host: siteHost, flags: 0x05, counter: "\x00\x00\x00\x00",
		}
		for _, edit := range edits {
			edit(&c)
		}
		lines = append(lines, c.line(f)...)
	}
	covering := func(hashes ...string) func(*ceremony) {
		return func(c *ceremony) { c.covered, c.askedFor = hashes, strings.Join(hashes, "") }
	}
	client := func(old, with string) func(*ceremony) { return func(c *ceremony) { c.client, c.with = old, with } }
	site := func(origin, host string) func(*ceremony) {
		return func(c *ceremony) { c.origin, c.host = origin, host }
	}
	flags := func(flags byte) func(*ceremony) { return func(c *ceremony) { c.flags = flags } }
	counter := func(bytes string) func(*ceremony) { return func(c *ceremony) { c.counter = bytes } }
	among := func(count int) []string { return append(slices.Repeat([]string{second}, count-1), act) }

	add(live("whole: one challenge"))
	add(live("whole: the last of 200"), covering(among(200)...))
	add(live("whole: a passkey that syncs"), flags(0x1d))
	add(live("whole: a counter, and an extension"), flags(0x85), counter("\x00\x00\x01\x00\xa0"))
	add(live("whole: a member added"), client("}", `,"more":{"a":[-1.5,null]}}`))
	add(live("whole: no crossOrigin"), client(`,"crossOrigin":false`, ""))
	add(live("whole: escapes and spaces"), client(`"https://`, ` "https:\/\/`))
	add(live("whole: localhost"), site("http://localhost:8080", "localhost"))
	add(live("whole: the other s", set("line.assertion.signature", func(signature string) string {
		s, _ := new(big.Int).SetString(signature[64:], 16)
		return fmt.Sprintf("%s%064x", signature[:64], s.Sub(elliptic.P256().Params().N, s))
	})))

	add(forged("assertion: absent", set("line.assertion", absent{})))
	add(forged("assertion: null", set("line.assertion", nil)))
	add(forged("assertion: another passkey's"), func(c *ceremony) { c.signer = "stranger" })
	add(forged("assertion: a zero signature", set("line.assertion.signature", zeros+zeros)))
	add(forged("assertion: an extra member", set("line.assertion.verified", true)))
	add(forged("user: present, not verified"), flags(0x01))
	add(forged("user: verified, not present"), flags(0x04))
	add(forged("user: verified only after signing", set("line.assertion.authenticatorData", func(data string) string {
		return data[:64] + "05" + data[66:]
	})), flags(0x01))

	add(forged("challenges: another"), covering(second))
	add(forged("challenges: none"), covering())
	add(forged("challenges: 201"), covering(among(201)...))
	add(forged("challenges: added after signing", set("line.assertion.challenges", among(2))), covering(second))
	add(forged("challenges: one left out", set("line.assertion.challenges", among(1))), covering(among(2)...))
	add(forged("challenges: swapped", set("line.assertion.challenges", among(2))), covering(act, second))
	add(forged("challenges: hashed without the prefix"), func(c *ceremony) { c.prefixed = "" })

	add(forged("client: a creation"), client("webauthn.get", "webauthn.create"))
	add(forged("client: another origin"), client(siteHost, "evil."+siteHost))
	add(forged("client: another port"), client(siteHost, siteHost+":8443"))
	add(forged("client: in another site's frame"), client("false", "true"))
	add(forged("client: crossOrigin is a number"), client("false", "0"))
	add(forged("client: a padded challenge"), client(`","origin"`, `=","origin"`))
	add(forged("client: a member twice"), client("{", `{"origin":"https://evil.example.org",`))
	add(forged("client: a wrong-case member"), client("origin", "Origin"))
	add(forged("client: text after it"), client("}", "}{}"))
	add(forged("client: over 1,024 bytes"), client("}", strings.Repeat(" ", 1024)+"}"))

	add(forged("authenticator: another relying party"), func(c *ceremony) { c.host = "example.org" })
	add(forged("authenticator: 36 bytes"), counter("\x00\x00\x00"))
	add(forged("authenticator: 256 bytes"), counter(strings.Repeat("\x00", 223)))
	add(forged("passkey: plain http"), site("http://"+siteHost, siteHost))
	add(forged("passkey: an origin with a path"), site("https://"+siteHost+"/", siteHost+"/"))
	add(forged("passkey: not on the curve", set("line.passkey.key", other+other)))
	add(forged("line: no passkey and no assertion", set("line.passkey", absent{}), set("line.assertion", absent{})))
	return lines
}

func TestBothVerifiersAgreeOnAssertions(t *testing.T) {
	results, questions, err := read(generateAssertions())
	gatetest.Check(err)
	askTheGate(results, questions)
	wantAgreement(t, results)
	wantConformance(t, generateAssertions(), python(t))
}
