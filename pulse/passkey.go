package pulse

import (
	"bytes"
	"crypto/ecdsa"
	"crypto/elliptic"
	"encoding/base64"
	"encoding/hex"
	"errors"
	"fmt"
	"math/big"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
)

// Limits on a credential and its assertions.
const (
	MaxOriginBytes            = 255
	MaxAuthenticatorDataBytes = 255
	MaxClientDataBytes        = 1024
	MaxCovered                = 200
)

// Credential is an owner's WebAuthn passkey. The zero Credential is none.
type Credential struct {
	Key CredentialKey `json:"key"`
	// Origin is the site that the passkey was made on. Its host is the relying party.
	Origin string `json:"origin"`
}

// CredentialKey is a point of P-256: x and then y.
type CredentialKey [64]byte

// Bytes are of any length, and written in hex.
type Bytes []byte

func (k CredentialKey) MarshalText() ([]byte, error)     { return hex.AppendEncode(nil, k[:]), nil }
func (k *CredentialKey) UnmarshalText(text []byte) error { return decodeHex(k[:], text) }
func (b Bytes) MarshalText() ([]byte, error)             { return hex.AppendEncode(nil, b), nil }

func (b *Bytes) UnmarshalText(text []byte) error {
	*b = make(Bytes, len(text)/2)
	return decodeHex(*b, text)
}

// Assertion is a passkey's word that it verified its user for some challenges. It is
// WebAuthn's own signature, and makes no claim to be compatible with WA-1.
type Assertion struct {
	// Challenges are the hashes of all that the owner approved at once.
	Challenges        []Hash `json:"challenges"`
	AuthenticatorData Bytes  `json:"authenticatorData"`
	ClientData        string `json:"clientData"`
	// Signature is ECDSA's r and then s.
	Signature Signature `json:"signature"`
}

// AssertionChallenge is what a passkey must be asked to sign, to cover these challenges.
func AssertionChallenge(challenges []Hash) Hash {
	text := []byte("PULSE-QR-1/assertion\n")
	for _, challenge := range challenges {
		text = append(text, challenge[:]...)
	}
	return Sum(text)
}

// IsZero reports whether there is no credential.
func (c Credential) IsZero() bool { return c == Credential{} }

// Check refuses a key that is not on the curve, and an origin on which no browser makes passkeys.
func (c Credential) Check() error {
	_, keyErr := c.Key.parse()
	_, originErr := c.relyingParty()
	return errors.Join(keyErr, originErr)
}

func (k CredentialKey) parse() (*ecdsa.PublicKey, error) {
	const uncompressed = 4
	key, err := ecdsa.ParseUncompressedPublicKey(elliptic.P256(), append([]byte{uncompressed}, k[:]...))
	if err != nil {
		return nil, errors.New("the passkey's key is not a point of P-256")
	}
	return key, nil
}

func (c Credential) relyingParty() (string, error) {
	const digits = "0123456789"
	madeOf := func(text, alphabet string) bool { return text != "" && strings.Trim(text, alphabet) == "" }
	scheme, address, _ := strings.Cut(c.Origin, "://")
	host, port, hasPort := strings.Cut(address, ":")
	secure := scheme == "https" || scheme == "http" && (host == "localhost" || strings.HasSuffix(host, ".localhost"))
	if !secure || len(c.Origin) > MaxOriginBytes || hasPort && !madeOf(port, digits) ||
		!madeOf(host, "abcdefghijklmnopqrstuvwxyz.-"+digits) {
		return "", errors.New("a passkey's origin must be https://HOST or http://localhost, with or without a port")
	}
	return host, nil
}

// RelyingPartyHash is how each of the passkey's authenticator data starts.
func (c Credential) RelyingPartyHash() Hash {
	host, _ := c.relyingParty() // Verify refuses a bad origin
	return Sum([]byte(host))
}

// Verify checks that the passkey verified its user for this challenge, among any others.
// It ignores the signature counter, which a passkey that syncs does not keep.
func (c Credential) Verify(challenge Hash, a Assertion) error {
	key, keyErr := c.Key.parse()
	host, originErr := c.relyingParty()
	if err := errors.Join(keyErr, originErr); err != nil {
		return err
	}
	if len(a.Challenges) > MaxCovered || !slices.Contains(a.Challenges, challenge) {
		return errors.New("it does not cover this challenge")
	}
	if err := errors.Join(a.checkAuthenticatorData(host), a.checkClientData(c.Origin)); err != nil {
		return err
	}
	clientDataHash := Sum([]byte(a.ClientData))
	digest := Sum(slices.Concat(a.AuthenticatorData, clientDataHash[:]))
	r, s := new(big.Int).SetBytes(a.Signature[:32]), new(big.Int).SetBytes(a.Signature[32:])
	if !ecdsa.Verify(key, digest[:], r, s) {
		return ErrSignature
	}
	return nil
}

// checkAuthenticatorData reads the relying party's hash, and the byte of flags after it.
func (a Assertion) checkAuthenticatorData(host string) error {
	const leastBytes, userPresent, userVerified = 37, 0x01, 0x04
	data, party := a.AuthenticatorData, Sum([]byte(host))
	switch {
	case len(data) < leastBytes || len(data) > MaxAuthenticatorDataBytes:
		return fmt.Errorf("its authenticator data must be %d to %d bytes", leastBytes, MaxAuthenticatorDataBytes)
	case !bytes.HasPrefix(data, party[:]):
		return errors.New("it is for another site")
	case data[len(party)]&userPresent == 0 || data[len(party)]&userVerified == 0:
		return errors.New("the passkey did not verify its user")
	}
	return nil
}

// checkClientData allows unknown members, since browsers add them.
func (a Assertion) checkClientData(origin string) error {
	var client struct {
		Type        string `json:"type"`
		Challenge   string `json:"challenge"`
		Origin      string `json:"origin"`
		CrossOrigin bool   `json:"crossOrigin"`
	}
	asked := AssertionChallenge(a.Challenges)
	switch {
	case len(a.ClientData) > MaxClientDataBytes || json.Unmarshal([]byte(a.ClientData), &client) != nil:
		return fmt.Errorf("its client data must be strict JSON of at most %d bytes", MaxClientDataBytes)
	case client.Type != "webauthn.get" || client.Challenge != base64.RawURLEncoding.EncodeToString(asked[:]):
		return errors.New("it was made for something else")
	case client.Origin != origin || client.CrossOrigin:
		return errors.New("it was made on another site, or inside one")
	}
	return nil
}
