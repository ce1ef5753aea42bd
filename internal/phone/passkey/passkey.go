package passkey

import (
	"bytes"
	"context"
	"crypto/aes"
	"crypto/cipher"
	"crypto/hkdf"
	"crypto/rand"
	"crypto/sha256"
	"encoding/asn1"
	"errors"
	"fmt"
	"math/big"

	"github.com/go-json-experiment/json"

	"github.com/pulse-qr/pulse-qr/pulse"
)

// keyPrefix is how the SubjectPublicKeyInfo of every uncompressed P-256 key starts.
const keyPrefix = "\x30\x59\x30\x13\x06\x07\x2a\x86\x48\xce\x3d\x02\x01" +
	"\x06\x08\x2a\x86\x48\xce\x3d\x03\x01\x07\x03\x42\x00\x04"

var errDamaged = errors.New("the stored key is damaged, or is not this passkey's; start again, and pair anew")

// Wrapped is a secret as it is stored. Without a Credential it lies in the open, which will do only for practice.
type Wrapped struct {
	ID         []byte           `json:"id,omitzero"`
	Credential pulse.Credential `json:"credential,omitzero"`
	PRFInput   pulse.Nonce      `json:"prfInput,omitzero"`
	Secret     []byte           `json:"secret"`
}

// Encode returns the bytes to store.
func (w Wrapped) Encode() ([]byte, error) { return json.Marshal(w) }

// Parse reads what Encode wrote.
func Parse(stored []byte) (w Wrapped, err error) {
	if json.Unmarshal(stored, &w) != nil {
		return Wrapped{}, errDamaged
	}
	return w, nil
}

// Wrap makes a passkey, and encrypts the secret under its PRF. It prompts twice: only an assertion
// shows for certain that the PRF works, and that this browser's assertions will pass a gate.
func Wrap(ctx context.Context, browser Authenticator, secret []byte) (Wrapped, error) {
	user, challenge := randomHash(), randomHash()
	created, err := browser.Create(ctx, Creation{Name: "Pulse QR", UserID: user[:], Challenge: challenge[:]})
	if err != nil {
		return Wrapped{}, err
	}
	point, isP256 := bytes.CutPrefix(created.PublicKey, []byte(keyPrefix))
	if !isP256 || len(point) != len(pulse.CredentialKey{}) {
		return Wrapped{}, ErrUnsupported
	}
	w := Wrapped{ID: created.ID, PRFInput: pulse.Nonce(randomHash())}
	w.Credential.Key = pulse.CredentialKey(point)
	box, err := w.openBox(ctx, browser)
	if err != nil {
		return Wrapped{}, err
	}
	w.Secret = box.Seal(nil, nil, secret, nil)
	return w, nil
}

// Unwrap has the passkey verify its user, and returns the secret.
func (w Wrapped) Unwrap(ctx context.Context, browser Authenticator) ([]byte, error) {
	if w.Credential.IsZero() {
		return w.Secret, nil
	}
	box, err := w.openBox(ctx, browser)
	if errors.Is(err, ErrUnsupported) {
		return nil, errors.New("the passkey did not give the key that guards this phone's; " +
			"use the browser and the passkey that you set up with")
	} else if err != nil {
		return nil, err
	}
	secret, err := box.Open(nil, nil, w.Secret, nil)
	if err != nil {
		return nil, errDamaged
	}
	return secret, nil
}

// openBox returns the cipher that the passkey's PRF keys. A new credential learns its origin here.
func (w *Wrapped) openBox(ctx context.Context, browser Authenticator) (cipher.AEAD, error) {
	nothing := []pulse.Hash{randomHash()} // so that this assertion approves no act
	response, err := w.ask(ctx, browser, nothing, w.PRFInput[:])
	if err != nil {
		return nil, err
	}
	if w.Credential.Origin == "" {
		var client struct {
			Origin string `json:"origin"`
		}
		_ = json.Unmarshal(response.ClientDataJSON, &client) // check refuses what does not parse
		w.Credential.Origin = client.Origin
	}
	if _, err := w.check(response, nothing); err != nil {
		return nil, err
	}
	if len(response.PRF) != sha256.Size {
		return nil, ErrUnsupported
	}
	key, err := hkdf.Key(sha256.New, response.PRF, nil, "PULSE-QR-1/passkey-wrap", 32)
	if err != nil {
		return nil, err
	}
	block, err := aes.NewCipher(key)
	if err != nil {
		return nil, err
	}
	return cipher.NewGCMWithRandomNonce(block)
}

// Assert has the passkey verify its user once, for all of these challenges.
func (w Wrapped) Assert(ctx context.Context, browser Authenticator, challenges []pulse.Hash) (pulse.Assertion, error) {
	response, err := w.ask(ctx, browser, challenges, nil)
	if err != nil {
		return pulse.Assertion{}, err
	}
	return w.check(response, challenges)
}

func (w Wrapped) ask(ctx context.Context, browser Authenticator, covered []pulse.Hash, input []byte) (Response, error) {
	challenge := pulse.AssertionChallenge(covered)
	return browser.Get(ctx, Request{ID: w.ID, Challenge: challenge[:], PRFInput: input})
}

// check applies the gate's own rule, so that no budget is spent on an approval that it would refuse.
func (w Wrapped) check(response Response, covered []pulse.Hash) (pulse.Assertion, error) {
	a := pulse.Assertion{
		Challenges: covered, AuthenticatorData: response.AuthenticatorData, ClientData: string(response.ClientDataJSON),
	}
	var pair struct{ R, S *big.Int }
	_, err := asn1.Unmarshal(response.Signature, &pair)
	if err != nil || max(pair.R.BitLen(), pair.S.BitLen()) > 256 {
		return pulse.Assertion{}, errors.New("the passkey's answer is refused: its signature is not ES256")
	}
	pair.R.FillBytes(a.Signature[:32])
	pair.S.FillBytes(a.Signature[32:])
	if err := w.Credential.Verify(covered[0], a); err != nil {
		return pulse.Assertion{}, fmt.Errorf("the passkey's answer is refused: %w", err)
	}
	return a, nil
}

func randomHash() (random pulse.Hash) {
	_, _ = rand.Read(random[:]) // it never fails
	return random
}
