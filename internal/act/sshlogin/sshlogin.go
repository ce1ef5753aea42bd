// Package sshlogin reads what OpenSSH tells an agent of a login: the session's binding
// (session-bind@openssh.com, in its PROTOCOL.agent) and the bytes to sign (RFC 4252, section 7).
package sshlogin

import (
	"bytes"
	"encoding/base64"
	"errors"

	"golang.org/x/crypto/ssh"
)

// BindExtension names the agent's message that carries a [Binding].
const BindExtension = "session-bind@openssh.com"

// The fields of a login route.
const (
	UserField    = "user"
	HostKeyField = "host_key"
	SessionField = "session"
)

// MaxProof bounds an encoded [Proof], which may hold a host's certificate twice.
const MaxProof = 64 << 10

// hostBoundMethod is "publickey" with the host's key added to what is signed.
const hostBoundMethod = "publickey-hostbound-v00@openssh.com"

// Binding is a host's signature on a session's identifier, from their key exchange.
type Binding struct {
	HostKey, Session, Signature []byte
	Forwarding                  bool
}

// Proof is all that an agent was told of one login. It is the delegate's word until [Proof.Read] has checked it.
type Proof struct {
	Binding []byte
	ToSign  []byte
}

// Login is a proof that holds together.
type Login struct {
	User    string
	HostKey ssh.PublicKey // of a certificate, the key within
	Session []byte
	// Key is the public key that is to sign, encoded.
	Key []byte
	// HostBound says that the signature will name the host's key, and so be of no use at any other host.
	HostBound bool
}

// Why a proof is refused.
var (
	ErrForwarded = errors.New("this connection to the agent is forwarded from another host, and gets no login")
	errNotALogin = errors.New("this is not an ssh login, and the login key signs nothing else")
	errUnbound   = errors.New("the ssh client did not say which host it is talking to: use OpenSSH 8.9 or later")
)

// request is what a client signs to log in.
type request struct {
	Session               []byte
	Message               uint8
	User, Service, Method string
	HasSignature          uint8
	Algorithm             string
	Key                   []byte
	Rest                  []byte `ssh:"rest"`
}

// Read checks that the bytes to sign are a login, for the session that the host signed.
func (p Proof) Read() (Login, error) {
	const userAuthRequest = 50
	var asked request
	if ssh.Unmarshal(p.ToSign, &asked) != nil || asked.Message != userAuthRequest || asked.HasSignature != 1 ||
		asked.Service != "ssh-connection" || asked.Algorithm != ssh.KeyAlgoED25519 {
		return Login{}, errNotALogin
	}
	hostBound := asked.Method == hostBoundMethod
	if !hostBound && (asked.Method != "publickey" || len(asked.Rest) > 0) {
		return Login{}, errNotALogin
	}
	binding, hostKey, err := ReadBinding(p.Binding)
	switch {
	case err != nil:
		return Login{}, err
	case !bytes.Equal(asked.Session, binding.Session):
		return Login{}, errors.New("the login is for another session than the one that the host signed")
	case hostBound && !bytes.Equal(asked.Rest, ssh.Marshal(struct{ HostKey []byte }{binding.HostKey})):
		return Login{}, errors.New("the login names another host than the one that signed the session")
	}
	return Login{asked.User, hostKey, binding.Session, asked.Key, hostBound}, nil
}

// ReadBinding checks the host's signature, and refuses a binding for forwarding.
func ReadBinding(encoded []byte) (binding Binding, hostKey ssh.PublicKey, err error) {
	const shortestHash, longestHash = 20, 64
	if len(encoded) == 0 {
		return binding, nil, errUnbound
	}
	damaged := errors.New("the session's binding cannot be read")
	var signature ssh.Signature
	if ssh.Unmarshal(encoded, &binding) != nil || ssh.Unmarshal(binding.Signature, &signature) != nil ||
		len(binding.Session) < shortestHash || len(binding.Session) > longestHash {
		return binding, nil, damaged
	}
	if binding.Forwarding {
		return binding, nil, ErrForwarded
	}
	hostKey, err = ssh.ParsePublicKey(binding.HostKey)
	if err != nil {
		return binding, nil, damaged
	}
	if certificate, ok := hostKey.(*ssh.Certificate); ok {
		hostKey = certificate.Key
	}
	if hostKey.Verify(binding.Session, &signature) != nil {
		return binding, nil, errors.New("the host did not sign this session")
	}
	return binding, hostKey, nil
}

// Values are the login as an act's fields.
func (l Login) Values() map[string]string {
	return map[string]string{
		UserField:    l.User,
		HostKeyField: ssh.FingerprintSHA256(l.HostKey),
		SessionField: base64.RawStdEncoding.EncodeToString(l.Session),
	}
}
