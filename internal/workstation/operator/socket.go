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
)

const (
	watch           Verb = "watch"
	maxCommandBytes      = 1 << 20
)

// ErrNotRunning means that no app has the state folder open.
var ErrNotRunning = errors.New("the workstation app is not running; start it with: pulse-qr-agent")

type answer struct {
	Status Status
	Error  string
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
		return fmt.Errorf("cannot open the operator's socket; if its path is over 100 bytes, use a shorter --state: %w", err)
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
	var command Command
	if gob.NewDecoder(io.LimitReader(conn, maxCommandBytes)).Decode(&command) != nil {
		return
	}
	answers := gob.NewEncoder(conn)
	if command.Verb == watch {
		for status := range local.Watch(ctx) {
			if answers.Encode(answer{Status: status}) != nil {
				return
			}
		}
		return
	}
	status, err := local.Do(command)
	reply := answer{Status: status}
	if err != nil {
		reply.Error = err.Error()
	}
	_ = answers.Encode(reply) // the caller reports a missing answer
}

// Remote is the Console of the app that has this state folder open.
type Remote string

// Do runs a command in the running app.
func (r Remote) Do(command Command) (Status, error) {
	conn, err := r.send(command)
	if err != nil {
		return Status{Phase: NotRunning}, err
	}
	defer conn.Close()
	var reply answer
	if err := gob.NewDecoder(conn).Decode(&reply); err != nil {
		return Status{}, fmt.Errorf("the workstation app did not answer: %w", err)
	}
	if reply.Error != "" {
		return reply.Status, errors.New(reply.Error)
	}
	return reply.Status, nil
}

// Watch follows the running app.
func (r Remote) Watch(ctx context.Context) iter.Seq[Status] {
	return func(yield func(Status) bool) {
		conn, err := r.send(Command{Verb: watch})
		if err != nil {
			return
		}
		defer conn.Close()
		defer context.AfterFunc(ctx, func() { conn.Close() })()
		for answers := gob.NewDecoder(conn); ; {
			var reply answer
			if answers.Decode(&reply) != nil || !yield(reply.Status) {
				return
			}
		}
	}
}

func (r Remote) send(command Command) (net.Conn, error) {
	conn, err := net.Dial("unix", socketPath(string(r)))
	switch {
	case errors.Is(err, fs.ErrPermission):
		return nil, fmt.Errorf("only the workstation's own OS user may operate it: %w", err)
	case err != nil:
		return nil, ErrNotRunning
	}
	if err := gob.NewEncoder(conn).Encode(command); err != nil {
		return nil, errors.Join(err, conn.Close())
	}
	return conn, nil
}
