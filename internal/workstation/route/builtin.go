package route

import (
	"bytes"
	"crypto/rand"
	"crypto/sha256"
	"errors"
	"fmt"

	"github.com/hiddeco/sshsig"
	"golang.org/x/crypto/ssh"

	"github.com/pulse-qr/pulse-qr/internal/act/payload"
)

// Names of the built-in routes.
const (
	Pay      = "pay"       // to, amount, memo; simulated money
	SignGit  = "sign-git"  // object: the text of a commit or tag
	SignFile = "sign-file" // file
)

func builtins(key ssh.PublicKey) []*Route {
	routes := []*Route{practicePay()}
	if key == nil {
		return routes
	}
	object := payload.Field{Name: "object", Label: "Commit or tag", Type: payload.Multiline,
		Pattern: `(?s)(tree|object|certificate version) .*`}
	return append(routes,
		signing(SignGit, "Sign a git commit or tag", "git", object, key),
		signing(SignFile, "Sign a file", "file", payload.Field{Name: "file", Type: payload.File}, key))
}

func practicePay() *Route {
	form := payload.Form{
		Route: Pay, Title: "Practice payment (simulated money)", Practice: true,
		Amount: "amount", Currency: "USD", Decimals: 2,
		Fields: []payload.Field{
			{Name: "to", Max: 200},
			{Name: "amount", Type: payload.Money},
			{Name: "memo", Optional: true, Max: 1000},
		},
	}
	return &Route{
		Form:        form,
		Description: "For practice. No real money moves.",
		builtin: func(act payload.Act, _ Input) ([]byte, error) {
			return fmt.Appendf(nil, "Simulated payment of %s to %s. No real money moved.\n",
				form.FormatAmount(act.Amount), payload.Escape(act.Values[0].Text)), nil
		},
	}
}

// signing makes a route that signs its one field. The namespace is fixed, so a
// signature approved for a file can never pass as one for a commit or a login.
func signing(name, title, namespace string, field payload.Field, key ssh.PublicKey) *Route {
	return &Route{
		Form: payload.Form{
			Route: name, Title: title, Fields: []payload.Field{field},
			Digest: sha256.Sum256(append([]byte("SSHSIG "+namespace+"\n"), key.Marshal()...)),
		},
		Description: fmt.Sprintf("Returns an SSH signature in the namespace %q.", namespace),
		builtin: func(act payload.Act, in Input) ([]byte, error) {
			if in.Signer == nil || !bytes.Equal(in.Signer.PublicKey().Marshal(), key.Marshal()) {
				return nil, errors.New("the signing key is not the one that the owner enrolled")
			}
			digest := act.Values[0].File.SHA256
			if field.Type != payload.File {
				digest = sha256.Sum256([]byte(act.Values[0].Text))
			}
			return signDigest(in.Signer, namespace, digest)
		},
	}
}

// signDigest makes an SSHSIG signature (OpenSSH's PROTOCOL.sshsig). Starting
// from the digest signs the very hash that the owner saw, and takes no longer
// for a large file.
func signDigest(signer ssh.Signer, namespace string, digest [32]byte) ([]byte, error) {
	signed := append([]byte("SSHSIG"), ssh.Marshal(struct {
		Namespace, Reserved, Algorithm string
		Digest                         []byte
	}{namespace, "", sshsig.HashSHA256.String(), digest[:]})...)
	signature, err := signer.Sign(rand.Reader, signed)
	if err != nil {
		return nil, err
	}
	return sshsig.Armor(&sshsig.Signature{
		Version: 1, PublicKey: signer.PublicKey(), Namespace: namespace,
		HashAlgorithm: sshsig.HashSHA256, Signature: signature,
	}), nil
}
