// Package sshclient logs in to a host whose key is pinned. It reads no ssh
// configuration, agent or known_hosts file. Only an act's child may call [Login.Dial].
package sshclient

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"net"
	"slices"
	"strings"

	"golang.org/x/crypto/ssh"

	"github.com/pulse-qr/pulse-qr/internal/act/payload"
	"github.com/pulse-qr/pulse-qr/internal/workstation/route/provider"
)

// ParseHostKeys reads one key a line, as a .pub file, known_hosts or ssh-keyscan has it.
func ParseHostKeys(text string) (keys []ssh.PublicKey, err error) {
	for line := range strings.Lines(text) {
		line = strings.TrimSpace(line)
		if line == "" || line[0] == '#' {
			continue
		}
		// A leading host name passes as the key's options. A marker such as @revoked does not pass.
		key, _, _, _, err := ssh.ParseAuthorizedKey([]byte(line))
		if _, isCertificate := key.(*ssh.Certificate); err != nil || isCertificate || line[0] == '@' {
			return nil, fmt.Errorf(`%s is not a host's public key, such as "ssh-ed25519 AAAA..."`, payload.Quote(line))
		}
		keys = append(keys, key)
	}
	return keys, nil
}

// ParsePrivateKey reads a key as people paste it. Its errors hold none of the key.
func ParsePrivateKey(text string) (ssh.Signer, error) {
	signer, err := ssh.ParsePrivateKey([]byte(strings.TrimSpace(strings.TrimPrefix(text, "\uFEFF")) + "\n"))
	if _, locked := errors.AsType[*ssh.PassphraseMissingError](err); locked {
		return nil, errors.New("the ssh key has a passphrase: remove it from a copy with ssh-keygen -p, and seal that")
	} else if err != nil {
		return nil, errors.New("the route's ssh key is not a private key: seal the file that has no .pub")
	}
	return signer, nil
}

// Login is all that it takes to log in. It can travel to a child.
type Login struct {
	User       string
	Address    string // host:port
	HostKeys   string // for [ParseHostKeys]
	PrivateKey string // for [ParsePrivateKey]
}

// Dial logs in. The connection is closed when ctx ends.
func (l Login) Dial(ctx context.Context) (*ssh.Client, error) {
	config, err := l.config()
	if err != nil {
		return nil, err
	}
	conn, err := provider.Dial(ctx, l.Address)
	if err != nil {
		return nil, err
	}
	context.AfterFunc(ctx, func() { conn.Close() })
	secured, channels, requests, err := ssh.NewClientConn(conn, l.Address, config)
	if mismatch, ok := errors.AsType[*ssh.AlgorithmNegotiationError](err); ok && mismatch.What == "host key" {
		return nil, fmt.Errorf("%s has no host key of the pinned type, so the gate did not log in", l.Address)
	} else if err != nil {
		return nil, err
	}
	return ssh.NewClient(secured, channels, requests), nil
}

func (l Login) config() (*ssh.ClientConfig, error) {
	pinned, err := ParseHostKeys(l.HostKeys)
	if err != nil || len(pinned) == 0 {
		return nil, errors.Join(errors.New("the route pins no host key"), err)
	}
	signer, err := ParsePrivateKey(l.PrivateKey)
	if err != nil {
		return nil, err
	}
	config := &ssh.ClientConfig{User: l.User, Auth: []ssh.AuthMethod{ssh.PublicKeys(signer)}}
	// A host has several keys, and must be asked for one of a pinned type.
	for _, key := range pinned {
		if key.Type() == ssh.KeyAlgoRSA {
			config.HostKeyAlgorithms = append(config.HostKeyAlgorithms, ssh.KeyAlgoRSASHA512, ssh.KeyAlgoRSASHA256)
		} else {
			config.HostKeyAlgorithms = append(config.HostKeyAlgorithms, key.Type())
		}
	}
	config.HostKeyCallback = func(_ string, _ net.Addr, offered ssh.PublicKey) error {
		isOffered := func(key ssh.PublicKey) bool { return bytes.Equal(key.Marshal(), offered.Marshal()) }
		if slices.ContainsFunc(pinned, isOffered) {
			return nil
		}
		return fmt.Errorf("the host key of %s is %s, which is not the pinned one, so the gate did not log in",
			l.Address, ssh.FingerprintSHA256(offered))
	}
	return config, nil
}

// Quote makes one word of text for the POSIX shell that reads a remote command.
func Quote(text string) string { return "'" + strings.ReplaceAll(text, "'", `'\''`) + "'" }
