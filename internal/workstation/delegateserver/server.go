// Package delegateserver serves the delegates' Unix socket. A delegate can list routes,
// ask for an act, and learn what became of its own requests. Nothing here
// reaches the operator's controls. Package wire has the protocol.
package delegateserver

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net"
	"os"
	"path/filepath"
	"sync"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"github.com/gofrs/flock"

	"github.com/pulse-qr/pulse-qr/client"
	"github.com/pulse-qr/pulse-qr/internal/delegate/wire"
	"github.com/pulse-qr/pulse-qr/internal/workstation"
	"github.com/pulse-qr/pulse-qr/pulse"
)

// patience is how long a peer may leave the gate waiting for its next bytes.
const patience = 30 * time.Second

// DefaultSocket is where the gate listens unless told otherwise.
func DefaultSocket() string {
	if path := os.Getenv(wire.SocketVariable); path != "" {
		return path
	}
	if canWrite(filepath.Dir(wire.SystemSocket)) {
		return wire.SystemSocket
	}
	return wire.UserSocket()
}

// Gate is all of the workstation that the socket can reach. It can only be asked.
type Gate interface {
	Knows(delegate pulse.PublicKey) bool
	Standing(workstation.Caller) (workstation.Standing, error)
	Request(context.Context, workstation.Ask) workstation.Reply
	Result(delegate pulse.PublicKey, id string) (workstation.Reply, error)
	Withdraw(delegate pulse.PublicKey, id string) (workstation.Reply, error)
	Reconcile(ctx context.Context, delegate pulse.PublicKey, id string) (workstation.Reply, error)
	Survey(ctx context.Context, caller workstation.Caller, route string) ([]byte, error)
	Confirm(delegate pulse.PublicKey, id string, seen client.State) error
}

// Server is a socket that delegates can already connect to.
type Server struct {
	gate     Gate
	listener *net.UnixListener
	lock     *flock.Flock
	door     door
	groups   groups
}

// Listen opens the socket at path. Call [Server.Serve] next.
func Listen(path string, gate Gate) (_ *Server, err error) {
	// The shortest limit of any platform, that of macOS.
	if len(path) > 103 {
		return nil, fmt.Errorf("%s is too long for a socket: name a shorter path in %s",
			path, wire.SocketVariable)
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		return nil, err
	}
	s := &Server{gate: gate, lock: flock.New(path + ".lock"), groups: groups{open: map[groupName]*openGroup{}}}
	if free, err := s.lock.TryLock(); err != nil {
		return nil, fmt.Errorf("cannot take the socket %s: %w", path, err)
	} else if !free {
		return nil, fmt.Errorf("another gate is listening at %s: close it, or name another socket in %s",
			path, wire.SocketVariable)
	}
	defer func() {
		if err != nil {
			s.lock.Close()
		}
	}()
	if info, err := os.Lstat(path); err == nil && info.Mode().Type() == fs.ModeSocket {
		os.Remove(path) // left by a crash
	}
	s.listener, err = net.ListenUnix("unix", &net.UnixAddr{Name: path})
	if err != nil {
		return nil, err
	}
	// Any user who can reach the folder may connect. The key is the credential.
	if err := os.Chmod(path, 0o666); err != nil {
		return nil, errors.Join(err, s.listener.Close())
	}
	return s, nil
}

// Serve answers delegates until ctx ends, which withdraws their waiting requests.
func (s *Server) Serve(ctx context.Context) {
	defer s.lock.Close()
	var calls sync.WaitGroup
	defer calls.Wait()
	defer s.listener.Close()
	context.AfterFunc(ctx, func() { _ = s.listener.SetDeadline(time.Now()) })
	for ctx.Err() == nil {
		conn, err := s.listener.AcceptUnix()
		if err != nil {
			time.Sleep(10 * time.Millisecond) // out of descriptors, perhaps
			continue
		}
		c := &caller{Conn: wire.NewConn(conn), Server: s, user: peerUser(conn)}
		s.door.enter(c)
		calls.Go(func() {
			defer conn.Close()
			defer s.door.leave(c)
			c.serve(ctx)
		})
	}
}

// caller is one connection.
type caller struct {
	*wire.Conn
	*Server
	wire.Call
	user int // unknownUser if the platform cannot tell

	awaited chan *io.PipeWriter // takes the answer to a question that is open
}

const unknownUser = -1

func (c *caller) identity() workstation.Caller {
	sharesUser := c.user == unknownUser || c.user == 0 || c.user == os.Geteuid()
	return workstation.Caller{Delegate: c.Key, SharesUser: sharesUser}
}

func (c *caller) serve(ctx context.Context) {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	defer context.AfterFunc(ctx, func() {
		_ = c.CloseRead()
		time.AfterFunc(time.Second, func() { c.Close() }) // time for a last answer
	})()

	nonce, err := pulse.NewNonce(rand.Reader)
	greeting := wire.Greeting{Version: wire.Version, Nonce: nonce}
	_ = c.SetDeadline(time.Now().Add(patience))
	if err != nil || c.Send(greeting) != nil {
		return
	}
	if err := c.Receive(&c.Call, wire.ShortLine); err != nil {
		c.refuse(client.Refused, "the call cannot be read: "+err.Error())
		return
	}
	if !c.Proven(greeting) {
		c.refuse(client.Forged, "the call is not signed by its key")
		return
	}
	switch {
	case c.gate.Knows(c.Key) && !c.door.admit(c):
		c.refuse(client.Busy, "this delegate has too many connections open; ask again when one ends")
	case c.Op == wire.Request:
		c.request(ctx, cancel)
	case c.Op == wire.Status:
		c.status()
	case c.Op == wire.Result:
		c.reply(c.gate.Result(c.Key, c.ID))
	case c.Op == wire.Withdraw:
		c.reply(c.gate.Withdraw(c.Key, c.ID))
	case c.Op == wire.Reconcile:
		c.watch(cancel, nil)
		c.reply(c.gate.Reconcile(ctx, c.Key, c.ID))
	case c.Op == wire.Survey:
		c.watch(cancel, nil)
		found, err := c.gate.Survey(ctx, c.identity(), c.Route)
		c.reply(workstation.Reply{Outcome: client.Allow, Output: found}, err)
	case c.Op == wire.Confirm:
		c.reply(workstation.Reply{Outcome: client.Allow, ID: c.ID}, c.gate.Confirm(c.Key, c.ID, c.Seen))
	default:
		c.refuse(client.Refused, "a delegate can only list routes, ask for an act, and fetch or reconcile its outcome")
	}
}

// watch calls gone when the delegate hangs up. Until then it passes on what
// the delegate may still say: its answers to questions, and its signature.
func (c *caller) watch(gone func(), signatures chan<- pulse.Request) {
	_ = c.SetReadDeadline(time.Time{})
	go func() {
		defer gone()
		var message jsontext.Value
		for c.Receive(&message, wire.ShortLine) == nil {
			if message.String() == `"`+wire.AttachmentFollows+`"` && c.passAttachment() {
				continue
			}
			var signed pulse.Request
			if json.Unmarshal(message, &signed) != nil {
				return
			}
			select {
			case signatures <- signed:
			default:
				return
			}
		}
	}()
}

func (c *caller) tell(event wire.Event) error {
	_ = c.SetWriteDeadline(time.Now().Add(patience))
	return c.Send(event)
}
