// Package sshagent is an ssh agent that asks the gate for each login. It runs
// as the delegate, holds no key for logins, and has no power of its own.
package sshagent

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net"
	"os"
	"sync"
	"syscall"

	"golang.org/x/crypto/ssh/agent"

	"github.com/pulse-qr/pulse-qr/client"
)

// Agent serves ssh clients.
type Agent struct {
	Gate client.Client
	// Tell gets the reason for each refusal, and Progress each login's stages.
	Tell     func(reason string)
	Progress func(client.Stage)
}

// Listen opens a socket that only this user can reach. It replaces one that nobody serves.
func Listen(path string) (net.Listener, error) {
	if info, err := os.Lstat(path); err == nil && info.Mode().Type() == fs.ModeSocket {
		conn, err := net.Dial("unix", path)
		if err == nil {
			conn.Close()
			return nil, fmt.Errorf("another agent is listening at %s", path)
		}
		if errors.Is(err, syscall.ECONNREFUSED) {
			os.Remove(path)
		}
	}
	listener, err := net.Listen("unix", path)
	if err != nil {
		return nil, err
	}
	if err := os.Chmod(path, 0o600); err != nil {
		return nil, errors.Join(err, listener.Close())
	}
	return listener, nil
}

// Serve answers until ctx ends, and then closes the listener and withdraws the logins that wait.
func (a Agent) Serve(ctx context.Context, listener net.Listener) error {
	var clients sync.WaitGroup
	defer clients.Wait()
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	clients.Go(func() {
		<-ctx.Done()
		listener.Close()
	})
	for {
		conn, err := listener.Accept()
		if ctx.Err() != nil {
			return nil
		} else if err != nil {
			return err
		}
		clients.Go(func() { a.serve(ctx, conn) })
	}
}

func (a Agent) serve(ctx context.Context, conn net.Conn) {
	life, end := context.WithCancel(ctx)
	defer end()
	context.AfterFunc(life, func() { conn.Close() })
	// Reading ahead shows that the client has left while its login waits for the owner.
	requests, feed := io.Pipe()
	defer requests.Close()
	go func() {
		defer end()
		_, err := io.Copy(feed, conn)
		feed.CloseWithError(err)
	}()
	_ = agent.ServeAgent(&connection{Agent: a, life: life}, struct { // it ends only with an error
		io.Reader
		io.Writer
	}{requests, conn})
}
