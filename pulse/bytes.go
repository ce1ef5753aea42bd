package pulse

import (
	"bytes"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"io"
)

type (
	// Hash is a SHA-256 digest.
	Hash [32]byte
	// Tag is the start of a Hash. It names an object that the reader already holds.
	Tag [8]byte
	// Nonce is unpredictable bytes.
	Nonce [32]byte
	// PublicKey is a raw Ed25519 key.
	PublicKey [32]byte
	// Signature is a raw Ed25519 signature.
	Signature [64]byte
)

// Sum hashes data.
func Sum(data []byte) Hash { return sha256.Sum256(data) }

// NewNonce draws a nonce from random.
func NewNonce(random io.Reader) (nonce Nonce, err error) {
	if _, err := io.ReadFull(random, nonce[:]); err != nil {
		return Nonce{}, fmt.Errorf("no randomness: %w", err)
	}
	return nonce, nil
}

// Tag returns the start of h.
func (h Hash) Tag() Tag { return Tag(h[:]) }

// ID is the fingerprint by which signed objects name the key.
func (k PublicKey) ID() Hash { return Sum(k[:]) }

func (h Hash) String() string      { return hex.EncodeToString(h[:]) }
func (t Tag) String() string       { return hex.EncodeToString(t[:]) }
func (k PublicKey) String() string { return hex.EncodeToString(k[:]) }

func (h Hash) MarshalText() ([]byte, error)      { return hex.AppendEncode(nil, h[:]), nil }
func (t Tag) MarshalText() ([]byte, error)       { return hex.AppendEncode(nil, t[:]), nil }
func (n Nonce) MarshalText() ([]byte, error)     { return hex.AppendEncode(nil, n[:]), nil }
func (k PublicKey) MarshalText() ([]byte, error) { return hex.AppendEncode(nil, k[:]), nil }
func (s Signature) MarshalText() ([]byte, error) { return hex.AppendEncode(nil, s[:]), nil }

func (h *Hash) UnmarshalText(text []byte) error      { return decodeHex(h[:], text) }
func (t *Tag) UnmarshalText(text []byte) error       { return decodeHex(t[:], text) }
func (n *Nonce) UnmarshalText(text []byte) error     { return decodeHex(n[:], text) }
func (k *PublicKey) UnmarshalText(text []byte) error { return decodeHex(k[:], text) }
func (s *Signature) UnmarshalText(text []byte) error { return decodeHex(s[:], text) }

func decodeHex(into, text []byte) error {
	if len(text) == 2*len(into) && !bytes.ContainsAny(text, "ABCDEF") {
		if _, err := hex.Decode(into, text); err == nil {
			return nil
		}
	}
	return fmt.Errorf("want %d lower-case hex digits", 2*len(into))
}
