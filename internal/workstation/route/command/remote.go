package command

import (
	"context"
	"errors"
	"fmt"

	"golang.org/x/crypto/ssh"

	"github.com/pulse-qr/pulse-qr/internal/workstation/route"
	"github.com/pulse-qr/pulse-qr/internal/workstation/route/child"
	"github.com/pulse-qr/pulse-qr/internal/workstation/route/provider"
	"github.com/pulse-qr/pulse-qr/internal/workstation/route/sshclient"
)

var remoteTask = child.Define("exec on a host", prepareRemote)

type remoteSetup struct {
	Login  sshclient.Login
	Script script
}

// remote is a login that has run nothing yet.
type remote struct {
	shell
	session *ssh.Session
	script  script
	hangUp  func()
}

func prepareRemote(ctx context.Context, act *child.Session, setup remoteSetup) (child.Act, error) {
	life, hangUp := context.WithCancel(context.Background())
	r := &remote{script: setup.Script, hangUp: hangUp}
	connecting, cancel := provider.Connecting(ctx)
	defer cancel()
	defer context.AfterFunc(connecting, hangUp)()
	client, err := setup.Login.Dial(life)
	if err == nil {
		r.session, err = client.NewSession()
	}
	if err != nil {
		return nil, fmt.Errorf("cannot log in as %s: %w", setup.Login.User, errors.Join(connecting.Err(), err))
	}
	r.session.Stdout, r.session.Stderr, r.wait = act.Output, act.Errors, r.awaitExit
	r.input, err = r.session.StdinPipe()
	return r, err
}

// Start leaves the first request to Wait, since a request that fails may yet have arrived.
func (r *remote) Start() error { return nil }

func (r *remote) Wait(ctx context.Context) route.Result {
	defer r.hangUp()
	release := context.AfterFunc(ctx, r.hangUp)
	err := r.session.Start("exec /bin/sh")
	release()
	if err != nil {
		return resultOf(-1, fmt.Errorf("the host did not confirm that it started a shell (%w)", err))
	}
	// OpenSSH gives the shell a process group of its own. Under a server that does not, the group is not ours to kill.
	return r.run(ctx, r.script.text("-$$ $$"))
}

func (r *remote) awaitExit() (int, error) {
	err := r.session.Wait()
	exit, exited := errors.AsType[*ssh.ExitError](err)
	switch {
	case err == nil:
		return 0, nil
	case !exited:
		return -1, errors.New("the connection to the host was lost")
	case exit.Signal() != "":
		return -1, fmt.Errorf("the command was ended by the signal %s", exit.Signal())
	}
	return exit.ExitStatus(), err
}
