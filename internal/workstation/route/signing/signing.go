// Package signing holds the built-in routes that make SSH signatures with the gate's key.
package signing

import (
	"bytes"
	"crypto/rand"
	"crypto/sha256"
	"errors"
	"fmt"

	"github.com/hiddeco/sshsig"
	"golang.org/x/crypto/ssh"

	"github.com/pulse-qr/pulse-qr/internal/act/payload"
	"github.com/pulse-qr/pulse-qr/internal/workstation/route"
)

// The routes' names.
const (
	GitName  = "sign-git"  // its field "object" is the text of a commit or tag
	FileName = "sign-file" // its field is "file"
)

// Routes returns the routes that sign with key.
func Routes(key ssh.PublicKey) []*route.Route {
	object := payload.Field{Name: "object", Label: "Commit or tag", Type: payload.Multiline,
		Pattern: `(?s)(tree|object|certificate version) .*`}
	return []*route.Route{
		newRoute(GitName, "Sign a git commit or tag", "git", object, key),
		newRoute(FileName, "Sign a file", "file", payload.Field{Name: "file", Type: payload.File}, key),
	}
}

// newRoute makes a route that signs its one field. The namespace is fixed, so a
// signature approved for a file can never pass as one for a commit or a login.
func newRoute(name, title, namespace string, field payload.Field, key ssh.PublicKey) *route.Route {
	return &route.Route{
		Form: payload.Form{
			Route: name, Title: title, Fields: []payload.Field{field},
			Digest: sha256.Sum256(append([]byte("SSHSIG "+namespace+"\n"), key.Marshal()...)),
		},
		Description: fmt.Sprintf("Returns an SSH signature in the namespace %q.", namespace),
		Kind:        kind{namespace, key},
	}
}

type kind struct {
	namespace string
	key       ssh.PublicKey
}

func (k kind) Prepare(call route.Call) (route.Job, error) {
	value := call.Act.Values[0]
	digest := value.File.SHA256
	if value.Field.Type != payload.File {
		digest = sha256.Sum256([]byte(value.Text))
	}
	return route.InstantJob(func() ([]byte, error) {
		if call.Signer == nil || !bytes.Equal(call.Signer.PublicKey().Marshal(), k.key.Marshal()) {
			return nil, errors.New("the signing key is not the one that the owner enrolled")
		}
		return signDigest(call.Signer, k.namespace, digest)
	}), nil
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
