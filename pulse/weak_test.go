package pulse

import (
	"crypto/ed25519"
	"errors"
	"testing"
)

func TestAKeyThatAnyoneCanSignForIsRefused(t *testing.T) {
	unreduced := []string{
		"edffffffffffffffffffffffffffffffffffffffffffffffffffffffffffff7f",
		"eeffffffffffffffffffffffffffffffffffffffffffffffffffffffffffff7f",
	}
	// R is the neutral point and S is 0, which fits one message in eight or more.
	forged := Signature{1}
	for _, text := range append(unreduced, smallOrder...) {
		for _, sign := range []byte{0, 0x80} {
			var key PublicKey
			if err := key.UnmarshalText([]byte(text)); err != nil {
				t.Fatal(err)
			}
			key[31] |= sign
			fits := 0
			for sequence := range int64(200) {
				receipt := Receipt{Sequence: sequence + 1, Outcome: "ALLOW"}
				message, _ := signedBytes(WithSignature(receipt, Signature{}))
				if ed25519.Verify(key[:], message, forged[:]) {
					fits++
				}
				if !errors.Is(Verify(key, WithSignature(receipt, forged)), ErrSignature) {
					t.Fatalf("%s verified", key)
				}
			}
			if fits == 0 || key.Check() == nil {
				t.Errorf("%s: %d forgeries fit, and Check gives %v", key, fits, key.Check())
			}
		}
	}
	for seed := range byte(100) {
		if err := KeyFromSeed([32]byte{seed}).Public().Check(); err != nil {
			t.Error(err)
		}
	}
}
