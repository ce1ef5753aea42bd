package vault

import (
	"crypto/cipher"
	"crypto/hkdf"
	"crypto/rand"
	"crypto/sha256"
	"errors"

	"filippo.io/age"
	"golang.org/x/crypto/chacha20poly1305"
)

// Sealed bytes are sealMark, a random nonce, and XChaCha20-Poly1305 under a key derived from the master key.
const (
	sealMark   = 1
	sealHeader = 1 + chacha20poly1305.NonceSizeX
)

var errUnsealable = errors.New("the sealed bytes are damaged, or were sealed by other keys")

func sealingCipher(master *age.X25519Identity) (cipher.AEAD, error) {
	key, err := hkdf.Key(sha256.New, []byte(master.String()), nil, "PULSE-QR-1/stored-bytes", chacha20poly1305.KeySize)
	if err != nil {
		return nil, err
	}
	return chacha20poly1305.NewX(key)
}

// Seal encrypts bytes that are kept outside the key file. They open only under the same label.
func (v *Vault) Seal(label string, plain []byte) []byte {
	sealed := make([]byte, sealHeader, sealHeader+len(plain)+chacha20poly1305.Overhead)
	sealed[0] = sealMark
	_, _ = rand.Read(sealed[1:]) // it never fails
	return v.sealing.Seal(sealed, sealed[1:], plain, []byte(label))
}

// Unseal undoes Seal.
func (v *Vault) Unseal(label string, sealed []byte) ([]byte, error) {
	if len(sealed) < sealHeader || sealed[0] != sealMark {
		return nil, errUnsealable
	}
	plain, err := v.sealing.Open(nil, sealed[1:sealHeader], sealed[sealHeader:], []byte(label))
	if err != nil {
		return nil, errUnsealable
	}
	return plain, nil
}
