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

	"github.com/pulse-qr/pulse-qr/internal/act/gitobject"
	"github.com/pulse-qr/pulse-qr/internal/act/payload"
	"github.com/pulse-qr/pulse-qr/internal/workstation/route"
)

// The routes' names.
const (
	GitName   = "sign-git"   // its field "object" is the text of a commit or tag
	RangeName = "sign-range" // its field "commits" lists their hashes, parents first
	FileName  = "sign-file"  // its field is "file"
)

// Routes returns the routes that sign with key.
func Routes(key ssh.PublicKey) []*route.Route {
	object := payload.Field{Name: "object", Label: "Commit or tag", Type: payload.Multiline,
		Pattern: `(?s)(tree|object|certificate version) .*`}
	commits := payload.Field{Name: "commits", Type: payload.Multiline, Pattern: `(?:` + gitobject.IDPattern + `\n)+`}
	git, file := kind{"git", key}, kind{"file", key}
	routes := []*route.Route{
		git.newRoute(GitName, "Sign a git commit or tag", object, objectKind{git}),
		file.newRoute(FileName, "Sign a file", payload.Field{Name: "file", Type: payload.File}, file),
		git.newRoute(RangeName, "Sign a range of git commits", commits, rangeKind{git}),
	}
	routes[2].Description = "Use it through the command: pulse-qr-agent sign-range main..HEAD"
	return routes
}

// newRoute makes a route with one field. The namespace is fixed, so a
// signature approved for a file can never pass as one for a commit or a login.
func (k kind) newRoute(name, title string, field payload.Field, whole route.Kind) *route.Route {
	return &route.Route{
		Form: payload.Form{
			Route: name, Title: title, Fields: []payload.Field{field},
			Digest: sha256.Sum256(append([]byte("SSHSIG "+k.namespace+"\n"), k.key.Marshal()...)),
		},
		Description: fmt.Sprintf("Returns an SSH signature in the namespace %q.", k.namespace),
		Kind:        whole,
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
	return route.InstantJob(func() ([]byte, error) { return k.sign(call.Signer, digest) }), nil
}

func (k kind) sign(signer ssh.Signer, digest [32]byte) ([]byte, error) {
	if signer == nil || !bytes.Equal(signer.PublicKey().Marshal(), k.key.Marshal()) {
		return nil, errors.New("the signing key is not the one that the owner enrolled")
	}
	return signDigest(signer, k.namespace, digest)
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
