package operator

import (
	"context"
	"encoding/gob"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"iter"
	"net"
	"os"
	"path/filepath"
	"sync"

	"github.com/pulse-qr/pulse-qr/internal/workstation/remedy"
	"github.com/pulse-qr/pulse-qr/internal/workstation/route/child"
)

const maxRequestBytes = 1 << 20

// ErrNotRunning means that no app has the state folder open.
var ErrNotRunning = remedy.New("the workstation app is not running", remedy.Start)

const restartIt = "restart it, so that both are the same release"

// A request is all that a connection sends: one command, or the wish to watch.
type request struct {
	Command Command
	Watch   bool
}

// An answer follows a command, and each change while watching.
type answer struct {
	Status Status
	// Error is the reason why the command failed, and Step its remedy if it has one.
	Error string
	Step  remedy.Step
}

func answerOf(status Status, err error) answer {
	reply := answer{Status: status}
	if err != nil {
		reply.Error, reply.Step = remedy.Split(err)
	}
	return reply
}

func (a answer) err() error {
	switch {
	case a.Error == "":
		return nil
	case a.Step.Action == remedy.None:
		return errors.New(a.Error)
	}
	return remedy.Add(errors.New(a.Error), a.Step.Action, a.Step.Subject)
}

func socketPath(dir string) string { return filepath.Join(dir, "operator.sock") }

// Serve answers the operator's commands until ctx ends. The caller holds the folder's lock.
func Serve(ctx context.Context, local Local) error {
	path := socketPath(local.Dir())
	if err := os.Remove(path); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	listener, err := net.Listen("unix", path)
	if err != nil {
		const hint = "if its path is over 100 bytes, use a shorter --state"
		return fmt.Errorf("cannot open the operator's socket; %s: %w", hint, err)
	}
	if err := os.Chmod(path, 0o600); err != nil {
		return errors.Join(err, listener.Close())
	}
	defer context.AfterFunc(ctx, func() { listener.Close() })()
	var connections sync.WaitGroup
	defer connections.Wait()
	// Connections end only once the socket is gone, so that whoever is cut off finds the app closed.
	connected, hangUp := context.WithCancel(context.Background())
	defer hangUp()
	defer listener.Close()
	for {
		conn, err := listener.Accept()
		if err != nil {
			if ctx.Err() != nil {
				return nil
			}
			return err
		}
		connections.Go(func() { serve(connected, conn, local) })
	}
}

func serve(ctx context.Context, conn net.Conn, local Local) {
	defer conn.Close()
	defer context.AfterFunc(ctx, func() { conn.Close() })()
	var asked request
	err := gob.NewDecoder(io.LimitReader(conn, maxRequestBytes)).Decode(&asked)
	// A failed write needs no handling here: the other end reports a missing answer.
	answers := gob.NewEncoder(conn)
	switch refusal := checkPeer(conn); {
	case refusal != nil:
		_ = answers.Encode(answer{Error: refusal.Error()})
	case err == nil && asked.Watch:
		for status := range local.Watch(ctx) {
			if answers.Encode(answer{Status: status}) != nil {
				return
			}
		}
	case err == nil && asked.Command != nil:
		_ = answers.Encode(answerOf(local.Do(asked.Command)))
	default:
		_ = answers.Encode(answer{Error: "the running app does not know this command; " + restartIt})
	}
}

// checkPeer keeps routes' programs out. They run as the operator's user, but on a delegate's values.
func checkPeer(conn net.Conn) error {
	raw, err := conn.(*net.UnixConn).SyscallConn()
	if err != nil {
		return err
	}
	var isRoute bool
	var unknown error
	err = raw.Control(func(socket uintptr) { isRoute, unknown = child.IsRoutePeer(socket) })
	if err := errors.Join(err, unknown); err != nil {
		return fmt.Errorf("cannot tell whether this command comes from a route's program: %w", err)
	}
	if isRoute {
		return errors.New("a route's program, or one that it started, may not operate the gate")
	}
	return nil
}

// Remote is the Console of the app that has this state folder open.
type Remote string

// Do runs a command in the running app.
func (r Remote) Do(command Command) (Status, error) {
	conn, err := r.send(request{Command: command})
	if err != nil {
		return Status{Phase: NotRunning}, err
	}
	defer conn.Close()
	var reply answer
	if err := gob.NewDecoder(conn).Decode(&reply); err != nil {
		const hint = "if you have just upgraded, " + restartIt
		return Status{}, fmt.Errorf("the workstation app did not answer: %w; %s", err, hint)
	}
	return reply.Status, reply.err()
}

// Watch follows the running app.
func (r Remote) Watch(ctx context.Context) iter.Seq[Status] {
	return func(yield func(Status) bool) {
		conn, err := r.send(request{Watch: true})
		if err != nil {
			return
		}
		defer conn.Close()
		defer context.AfterFunc(ctx, func() { conn.Close() })()
		answers := gob.NewDecoder(conn)
		for {
			var reply answer
			if answers.Decode(&reply) != nil || reply.Error != "" || !yield(reply.Status) {
				return
			}
		}
	}
}

func (r Remote) send(asked request) (net.Conn, error) {
	conn, err := net.Dial("unix", socketPath(string(r)))
	switch {
	case errors.Is(err, fs.ErrPermission):
		return nil, fmt.Errorf("only the workstation's own OS user may operate it: %w", err)
	case err != nil:
		return nil, ErrNotRunning
	}
	if err := gob.NewEncoder(conn).Encode(asked); err != nil {
		return nil, errors.Join(err, conn.Close())
	}
	return conn, nil
}
