//go:build js

package browser

import (
	"context"
	"errors"
	"fmt"

	"github.com/pulse-qr/pulse-qr/internal/phone/passkey"
)

// Passkeys is WebAuthn, as a [passkey.Authenticator]. It checks nothing.
type Passkeys struct{}

// Create makes a credential.
func (Passkeys) Create(ctx context.Context, c passkey.Creation) (passkey.Created, error) {
	made, err := Await(ctx, host.Call("createPasskey", c.Name, ToArray(c.UserID), ToArray(c.Challenge)))
	if err != nil {
		return passkey.Created{}, passkeyError(err)
	}
	return passkey.Created{ID: ToBytes(made.Get("id")), PublicKey: ToBytes(made.Get("publicKey"))}, nil
}

// Get has the user verified, and the challenge signed.
func (Passkeys) Get(ctx context.Context, r passkey.Request) (passkey.Response, error) {
	got, err := Await(ctx, host.Call("usePasskey", ToArray(r.ID), ToArray(r.Challenge), ToArray(r.PRFInput)))
	if err != nil {
		return passkey.Response{}, passkeyError(err)
	}
	return passkey.Response{
		AuthenticatorData: ToBytes(got.Get("authenticatorData")), ClientDataJSON: ToBytes(got.Get("clientDataJSON")),
		Signature: ToBytes(got.Get("signature")), PRF: ToBytes(got.Get("prf")),
	}, nil
}

func passkeyError(err error) error {
	failure, ok := errors.AsType[*Error](err)
	switch {
	case ok && failure.Name == "NotAllowedError":
		return passkey.ErrRefused
	case ok && failure.Name == "NotSupportedError":
		return passkey.ErrUnsupported
	case ok && failure.Name == "SecurityError":
		return errors.New("a passkey needs an address with a name, such as localhost, and a valid certificate")
	}
	return fmt.Errorf("the passkey failed: %w", err)
}
