// Package login is the kind of route that signs one ssh login, to a host whose key is pinned.
// The delegate's own ssh makes the connection, so the gate opens none.
package login

import (
	"bytes"
	"cmp"
	"context"
	"crypto/rand"
	"encoding/base64"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"golang.org/x/crypto/ssh"

	"github.com/pulse-qr/pulse-qr/internal/act/document"
	"github.com/pulse-qr/pulse-qr/internal/act/payload"
	"github.com/pulse-qr/pulse-qr/internal/act/sshlogin"
	"github.com/pulse-qr/pulse-qr/internal/workstation/route"
	"github.com/pulse-qr/pulse-qr/internal/workstation/route/sshclient"
)

// Format reads the route files that have an [ssh] table.
var Format = route.Format{Key: "ssh", New: func() route.Settings { return &settings{} }}

type settings struct {
	route.Common

	SSH host
}

type host struct {
	Host      string // what the phone calls it
	HostKey   string `toml:"host_key"`
	Users     []string
	OldServer bool `toml:"old_server"`
}

// unpinned stands in a template's form. No key has this fingerprint.
const unpinned = "none"

func (s *settings) Build(file *route.File) (route.Kind, error) {
	h := s.SSH
	h.Host = payload.TidyCaption(h.Host)
	switch {
	case len(file.Form.Fields) > 0:
		return nil, file.At("field", errors.New("an [ssh] route has its own fields: remove these"))
	case h.Host == "" || len(h.Host) > 255:
		return nil, file.At("ssh", errors.New(`name the host for the phone, as in host = "prod.example.org"`))
	case len(h.Users) == 0:
		return nil, file.At("ssh", errors.New(`say who may log in, as in users = ["deploy"]`))
	}
	keys, err := sshclient.ParseHostKeys(h.HostKey)
	if err != nil {
		return nil, file.At("ssh.host_key", err)
	}
	var users, fingerprints []string
	for _, user := range h.Users {
		users = append(users, strings.TrimSpace(user))
	}
	for _, key := range keys {
		fingerprints = append(fingerprints, ssh.FingerprintSHA256(key))
	}
	if len(keys) == 0 {
		file.Warn("ssh", errors.New(`no login can be made without host_key = "ssh-ed25519 AAAA..."`))
		fingerprints = []string{unpinned}
	}
	// As choices, they are what the phone enrols, and how the delegate's agent finds the route.
	file.Form.Fields = []payload.Field{
		{Name: sshlogin.UserField, Type: payload.Choice, Choices: eachOnce(users)},
		{Name: sshlogin.HostKeyField, Type: payload.Choice, Choices: eachOnce(fingerprints)},
		{Name: sshlogin.SessionField, Max: 100},
	}
	return h, file.DigestSettings(host{Host: h.Host, OldServer: h.OldServer})
}

func eachOnce(texts []string) []string { return slices.Compact(slices.Sorted(slices.Values(texts))) }

// Describe takes the delegate's proof, and keeps the bytes to sign if they are the login that the fields say.
func (h host) Describe(ctx context.Context, call route.Call) (route.Description, error) {
	proof, err := fetchProof(ctx, call)
	if err != nil {
		return route.Description{}, err
	}
	login, err := proof.Read()
	if err == nil {
		err = h.check(login, call)
	}
	if err != nil {
		return route.Description{}, err
	}
	bundle := document.Bundle{
		Lead: fmt.Sprintf("Log in as %s on %s", login.User, h.Host),
		Facts: []document.Fact{{Alarm: true, Text: "A login allows anything that this account can do, " +
			"for as long as it stays connected. You will not see its commands."}},
	}
	if !login.HostBound {
		bundle.Facts = append(bundle.Facts, document.Fact{Alarm: true, Text: "This login does not name its host. " +
			"Whoever has this host's private key could use it at another host that trusts the gate."})
	}
	return route.Description{Bundle: bundle, State: proof.ToSign}, nil
}

func fetchProof(ctx context.Context, call route.Call) (proof sshlogin.Proof, err error) {
	if call.Attachment == nil {
		return proof, errors.New("this route is for ssh itself: run it with pulse-qr-agent ssh-agent")
	}
	err = call.Attachment(ctx, []byte("proof"), func(answer io.Reader) error {
		encoded, err := io.ReadAll(io.LimitReader(answer, sshlogin.MaxProof+1))
		if len(encoded) > sshlogin.MaxProof || ssh.Unmarshal(encoded, &proof) != nil {
			return cmp.Or(err, errors.New("the proof of the login cannot be read"))
		}
		return err
	})
	return proof, err
}

func (h host) check(login sshlogin.Login, call route.Call) error {
	proven := login.Values()
	for _, value := range call.Act.Values {
		if name := value.Field.Name; value.Text != proven[name] {
			return fmt.Errorf("the login's %s is %s, and not what was asked for",
				name, payload.Quote(proven[name]))
		}
	}
	signer, err := ssh.NewSignerFromKey(call.LoginKey)
	switch {
	case err != nil:
		return err
	case !bytes.Equal(login.Key, signer.PublicKey().Marshal()):
		return errors.New("the login is for another key than the gate's login key")
	case !login.HostBound && !h.OldServer:
		return errors.New("the login does not name its host, as OpenSSH 8.9 and later do: " +
			"for another server, the operator can set old_server = true in the route")
	}
	return nil
}

// Prepare's job puts out the signature in its wire format, in base 64.
func (host) Prepare(call route.Call) (route.Job, error) {
	toSign, checked := call.State.([]byte)
	if !checked {
		return nil, errors.New("the login was not checked")
	}
	signer, err := ssh.NewSignerFromKey(call.LoginKey)
	if err != nil {
		return nil, err
	}
	return route.InstantJob(func() ([]byte, error) {
		signature, err := signer.Sign(rand.Reader, toSign)
		if err != nil {
			return nil, err
		}
		return base64.StdEncoding.AppendEncode(nil, ssh.Marshal(signature)), nil
	}), nil
}
