package sshagent

import (
	"context"
	"encoding/base64"
	"errors"
	"fmt"
	"io"
	"slices"

	"golang.org/x/crypto/ssh"
	"golang.org/x/crypto/ssh/agent"

	"github.com/pulse-qr/pulse-qr/client"
	"github.com/pulse-qr/pulse-qr/internal/act/payload"
	"github.com/pulse-qr/pulse-qr/internal/act/sshlogin"
)

// connection is the agent as one ssh client has it.
type connection struct {
	Agent
	life context.Context // ends when the client leaves, which withdraws its request

	binding []byte
	barred  error // why it gets no key, for good
}

// refuse also tells the user, since the protocol has no room for a reason.
func (c *connection) refuse(why error) error {
	if why != nil {
		c.Tell(payload.EscapeMessage(why.Error()))
	}
	return why
}

func (c *connection) Extension(name string, contents []byte) ([]byte, error) {
	if name != sshlogin.BindExtension {
		return nil, agent.ErrExtensionUnsupported
	}
	switch {
	case c.barred != nil:
	case c.binding != nil:
		c.barred = errors.New("this connection to the agent was bound to a second session, and gets no login")
	default:
		c.binding = contents
		_, _, c.barred = sshlogin.ReadBinding(contents)
	}
	return nil, c.barred
}

func (c *connection) List() ([]*agent.Key, error) {
	if c.refuse(c.barred) != nil {
		return nil, nil
	}
	status, err := c.Gate.Status(c.life)
	if err != nil {
		return nil, c.refuse(err)
	}
	key, _, _, _, err := ssh.ParseAuthorizedKey([]byte(status.LoginKey))
	if err != nil {
		return nil, c.refuse(errors.New("the gate has no login key: update it"))
	}
	return []*agent.Key{{Format: key.Type(), Blob: key.Marshal(), Comment: "pulse-qr login"}}, nil
}

// Sign needs no key, since a login names its own.
func (c *connection) Sign(_ ssh.PublicKey, data []byte) (*ssh.Signature, error) {
	if c.barred != nil {
		return nil, c.refuse(c.barred)
	}
	signature, err := c.logIn(sshlogin.Proof{Binding: c.binding, ToSign: data})
	return signature, c.refuse(err)
}

// SignWithFlags ignores the flags, which are for RSA.
func (c *connection) SignWithFlags(key ssh.PublicKey, data []byte, _ agent.SignatureFlags) (*ssh.Signature, error) {
	return c.Sign(key, data)
}

// logIn reads the proof only to choose the route and fill its fields. The gate checks it for itself.
func (c *connection) logIn(proof sshlogin.Proof) (*ssh.Signature, error) {
	login, err := proof.Read()
	if err != nil {
		return nil, err
	}
	route, err := c.routeFor(login.Values())
	if err != nil {
		return nil, err
	}
	result, err := c.Gate.Request(c.life, client.Request{
		Route: route, Values: login.Values(), Progress: c.Progress,
		Attach: func(_ []byte, answer io.Writer) error {
			_, err := answer.Write(ssh.Marshal(proof))
			return err
		},
	})
	if err != nil {
		return nil, err
	}
	encoded, err := base64.StdEncoding.AppendDecode(nil, result.Output)
	signature := new(ssh.Signature)
	return signature, errors.Join(err, ssh.Unmarshal(encoded, signature))
}

// routeFor finds a route that pins the host and allows the user. One that cannot be used
// now will do if there is no other, so that the gate gives the reason.
func (c *connection) routeFor(values map[string]string) (string, error) {
	status, err := c.Gate.Status(c.life)
	if err != nil {
		return "", err
	}
	var unusable string
	missing := fmt.Errorf("no [ssh] route pins this host's key, %s", values[sshlogin.HostKeyField])
	for _, route := range status.Routes {
		form, _ := payload.ParseForm(route.Form) // one that cannot be read has no fields
		allows := func(name string) bool {
			field, _ := form.Field(name)
			return slices.Contains(field.Choices, values[name])
		}
		switch {
		case !allows(sshlogin.HostKeyField):
		case !allows(sshlogin.UserField):
			missing = fmt.Errorf("route %s allows no login as %s",
				route.Name, payload.Quote(values[sshlogin.UserField]))
		case route.Problem != "":
			unusable = route.Name
		default:
			return route.Name, nil
		}
	}
	if unusable == "" {
		return "", missing
	}
	return unusable, nil
}

var errFixed = errors.New("this agent has only the gate's login key, and cannot be changed or locked")

func (c *connection) Add(agent.AddedKey) error       { return c.refuse(errFixed) }
func (c *connection) Remove(ssh.PublicKey) error     { return c.refuse(errFixed) }
func (c *connection) RemoveAll() error               { return c.refuse(errFixed) }
func (c *connection) Lock([]byte) error              { return c.refuse(errFixed) }
func (c *connection) Unlock([]byte) error            { return c.refuse(errFixed) }
func (c *connection) Signers() ([]ssh.Signer, error) { return nil, errFixed }
