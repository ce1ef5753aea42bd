package gitpush

import (
	"bytes"
	"context"
	"encoding/gob"
	"errors"
	"fmt"
	"io"
	"os"

	"github.com/pulse-qr/pulse-qr/internal/act/outcome"
	"github.com/pulse-qr/pulse-qr/internal/workstation/route"
	"github.com/pulse-qr/pulse-qr/internal/workstation/route/child"
)

// All of this file runs in a child.

var (
	lookTask = child.Define("git-look", prepareLook)
	pushTask = child.Define("git-push", preparePush)
)

// open connects, and reads the refs. The connection lasts until ctx ends.
func (r remote) open(ctx context.Context, session *child.Session) (connection, advertisement, error) {
	conn, err := r.connect(ctx, session)
	if err != nil {
		return nil, advertisement{}, fmt.Errorf("the remote cannot be reached: %w", err)
	}
	found, err := readAdvertisement(conn.refs())
	if err != nil {
		if said := conn.finish(); said != "" {
			err = fmt.Errorf("%w; it said: %s", err, said)
		}
	}
	return conn, found, err
}

// look reads a remote's refs, and changes nothing.
type look struct {
	remote
	session *child.Session
}

func prepareLook(_ context.Context, session *child.Session, r remote) (child.Act, error) {
	return look{r, session}, nil
}

func (look) Start() error { return nil }

func (l look) Wait(ctx context.Context) route.Result {
	conn, found, err := l.open(ctx, l.session)
	var encoded bytes.Buffer
	if err == nil {
		conn.finish()
		err = gob.NewEncoder(&encoded).Encode(found)
	}
	if err != nil {
		return route.Result{Outcome: outcome.Failed, Reason: errors.Join(err, context.Cause(ctx)).Error()}
	}
	return route.Result{Outcome: outcome.Allow, Data: encoded.Bytes()}
}

// order is one push, as the child gets it.
type order struct {
	Remote remote
	Update update
	Pack   string // its path; empty for a deletion
}

// push is an order that is ready to be sent.
type push struct {
	update
	session *child.Session
	conn    connection
	hangUp  func()
	found   advertisement

	request io.Reader
	size    int64
	result  chan route.Result
}

func preparePush(ctx context.Context, session *child.Session, o order) (_ child.Act, err error) {
	life, hangUp := context.WithCancel(context.WithoutCancel(ctx))
	defer context.AfterFunc(ctx, hangUp)()
	p := &push{update: o.Update, session: session, hangUp: hangUp, result: make(chan route.Result, 1)}
	p.conn, p.found, err = o.Remote.open(life, session)
	if err != nil {
		return nil, err
	}
	command, err := p.found.command(o.Update)
	if err != nil {
		return nil, err
	}
	p.request, p.size = bytes.NewReader(command), int64(len(command))
	if o.Pack == "" {
		return p, nil
	}
	pack, err := os.Open(o.Pack)
	if err != nil {
		return nil, err
	}
	info, err := pack.Stat()
	if err != nil {
		return nil, err
	}
	p.request, p.size = io.MultiReader(p.request, pack), p.size+info.Size()
	return p, nil
}

func (p *push) Start() error {
	go func() { p.result <- p.run() }()
	return nil
}

func (p *push) run() route.Result {
	result := route.Result{Outcome: outcome.Failed, ExitCode: 1}
	if err := p.checkTip(p.found); err != nil {
		p.conn.finish()
		result.Reason = err.Error()
		return result
	}
	var v verdict
	answer, err := p.conn.send(p.request, p.size)
	if err == nil {
		v = p.found.readVerdict(answer, p.Ref, p.session.Errors)
	}
	if said := p.conn.finish(); said != "" {
		fmt.Fprintln(p.session.Errors, said)
	}
	switch {
	case v.moved:
		return route.Result{Outcome: outcome.Allow}
	case v.refusal != "":
		result.Reason = "the remote refused: " + v.refusal
	case errors.Is(err, errTurnedAway):
		result.Reason = err.Error()
	case err != nil:
		return route.Result{Outcome: outcome.Unknown, ExitCode: -1, Reason: err.Error() + child.Unsure}
	default:
		const lost = "the connection ended before the remote had answered"
		return route.Result{Outcome: outcome.Unknown, ExitCode: -1, Reason: lost + child.Unsure}
	}
	return result
}

func (p *push) Wait(ctx context.Context) route.Result {
	defer context.AfterFunc(ctx, p.hangUp)()
	result := <-p.result
	if result.Outcome == outcome.Unknown && ctx.Err() != nil {
		result.Reason = fmt.Sprint("the push was stopped because ", context.Cause(ctx), child.Unsure)
	}
	return result
}
