package pulse

import (
	"crypto/ed25519"
	"errors"
	"fmt"
	"io"
)

// Key is a private signing key. The zero Key cannot sign.
type Key struct{ private ed25519.PrivateKey }

// NewKey draws a key from random.
func NewKey(random io.Reader) (Key, error) {
	seed, err := NewNonce(random)
	if err != nil {
		return Key{}, err
	}
	return KeyFromSeed(seed), nil
}

// KeyFromSeed returns the key of an RFC 8032 seed.
func KeyFromSeed(seed [32]byte) Key { return Key{ed25519.NewKeyFromSeed(seed[:])} }

// Seed returns the secret from which [KeyFromSeed] makes k again.
func (k Key) Seed() [32]byte { return [32]byte(k.private) }

// Public returns the half of k that verifies.
func (k Key) Public() PublicKey { return PublicKey(k.private[ed25519.SeedSize:]) }

// ID is the fingerprint of the public half.
func (k Key) ID() Hash { return k.Public().ID() }

// Format keeps the secret out of logs, whatever the verb.
func (k Key) Format(out fmt.State, _ rune) { _, _ = io.WriteString(out, "[private key]") }

// Envelope holds the two members of every signed object. [Sign] fills it in.
type Envelope struct {
	Schema    string    `json:"schema"`
	Signature Signature `json:"signature,omitzero"`
}

func (e Envelope) envelope() Envelope { return e }
func (e *Envelope) seal(to Envelope)  { *e = to }
func (Envelope) check() error         { return nil }

// Object is any signed type of this package.
type Object interface {
	schema() string
	envelope() Envelope
	// check tests the rules that the members' types cannot express.
	check() error
}

type pointerTo[T Object] interface {
	*T
	seal(Envelope)
}

// ErrSignature means that the object is well formed, but not signed by that key.
var ErrSignature = errors.New("the signature does not match")

// Sign returns object with its schema and key's signature.
func Sign[T Object, P pointerTo[T]](key Key, object T) (T, error) {
	body := WithSignature[T, P](object, Signature{})
	message, err := signedBytes(body)
	if err != nil {
		return body, err
	}
	return WithSignature[T, P](body, Signature(ed25519.Sign(key.private, message))), nil
}

// WithSignature returns object with its schema and a signature that travelled
// apart from it. It checks nothing.
func WithSignature[T Object, P pointerTo[T]](object T, signature Signature) T {
	P(&object).seal(Envelope{Schema: object.schema(), Signature: signature})
	return object
}

// Verify checks an object's grammar, and that key signed it.
func Verify[T Object, P pointerTo[T]](key PublicKey, object T) error {
	given := object.envelope()
	P(&object).seal(Envelope{Schema: given.Schema})
	message, err := signedBytes(object)
	if err != nil {
		return err
	}
	if key.Check() != nil || !ed25519.Verify(key[:], message, given.Signature[:]) {
		return ErrSignature
	}
	return nil
}

func signedBytes(body Object) ([]byte, error) {
	if err := checkGrammar(body); err != nil {
		return nil, err
	}
	text, err := Canonical(body)
	return append([]byte(body.schema()+"\n"), text...), err
}

func checkGrammar(object Object) error {
	if object.envelope().Schema != object.schema() {
		return fmt.Errorf("the schema must be %s", object.schema())
	}
	return object.check()
}
