package workstation

import (
	"context"
	"errors"
	"fmt"
	"regexp"
	"strings"
	"sync/atomic"
	"time"

	"github.com/go-json-experiment/json"

	"github.com/pulse-qr/pulse-qr/gate"
	"github.com/pulse-qr/pulse-qr/internal/act/outcome"
	"github.com/pulse-qr/pulse-qr/internal/act/payload"
	"github.com/pulse-qr/pulse-qr/internal/workstation/audit"
	"github.com/pulse-qr/pulse-qr/internal/workstation/route"
	"github.com/pulse-qr/pulse-qr/pulse"
)

// Ask is a delegate's request. The caller has checked that the peer holds the Delegate key.
type Ask struct {
	Delegate pulse.PublicKey
	// SharesUser says that the peer runs as the gate's OS user or as root, or that nobody can tell.
	SharesUser bool
	// ID makes a retry return the first outcome. If it is empty, one is made up.
	ID    string
	Route string
	Args  []payload.Arg
	// Files belong to the workstation from here on, and it closes them.
	Files route.Files
	// Invalid is why the caller could not stage a file. The request is refused with it, and logged.
	Invalid error
	// Sign gets the delegate's signature when its turn comes. It must return when ctx ends.
	Sign func(ctx context.Context, challenge pulse.Challenge) (pulse.Request, error)
	// Progress, if set, is told of stages as they are reached, on the caller's goroutine.
	Progress func(id string, stage Stage)
}

// Stage is how far a request has come.
type Stage string

// The stages, in order.
const (
	Queued      Stage = "queued"
	Signing     Stage = "signing"
	Waiting     Stage = "waiting" // on the screen, for the owner
	Dispatching Stage = "dispatching"
	Running     Stage = "running"
)

// Reply is how a request ended.
type Reply struct {
	Outcome  outcome.Outcome `json:"outcome"`
	Reason   string          `json:"reason"`
	ID       string          `json:"id"`
	ExitCode int             `json:"exitCode"`
	Output   []byte          `json:"output"`
	Errors   []byte          `json:"errors"`
	// Receipt is the number of its log entry, or 0 if it has none.
	Receipt int64 `json:"-"`
}

type request struct {
	Ask
	key     string // its name in the journal, and the route's idempotency key
	entry   audit.Entry
	route   *route.Route
	payload []byte
	act     payload.Act

	stage     Stage
	since     time.Duration
	policy    pulse.Policy
	challenge pulse.Challenge
	signed    pulse.Request
	withdrawn bool
	denial    atomic.Pointer[pulse.Denial] // the dispatch reads it, off the loop

	moved chan struct{} // one pending signal that the stage changed
	done  chan struct{}
	reply Reply // set before done is closed
}

// Request waits for an act's outcome. If ctx ends before the approval, the
// request is withdrawn. If it ends later, the act goes on and the reply is PENDING.
func (w *Workstation) Request(ctx context.Context, ask Ask) Reply {
	_, _ = w.Routes() // a locked gate is refused below
	r := &request{Ask: ask, moved: make(chan struct{}, 1), done: make(chan struct{})}
	var first *request
	_ = w.loop.Do(func() error {
		first = w.admit(r)
		return nil
	})
	if first != nil {
		return w.await(ctx, first)
	}
	for {
		select {
		case <-r.done:
			return r.reply
		case <-r.moved:
			w.follow(ctx, r)
		case <-ctx.Done():
			_ = w.loop.Do(func() error {
				r.withdrawn = true
				w.endWaiting(func(other *request) bool { return other == r }, withdrawn)
				return nil
			})
			return w.await(ctx, r)
		}
	}
}

var withdrawn = Reply{Outcome: outcome.Withdrawn, Reason: "the delegate withdrew the request"}

func (w *Workstation) await(ctx context.Context, r *request) Reply {
	select {
	case <-r.done:
	case <-ctx.Done():
	}
	select {
	case <-r.done:
		return r.reply
	default:
		return pending(r.ID)
	}
}

func pending(id string) Reply {
	return Reply{Outcome: outcome.Pending, ID: id, Reason: "the request has not ended, and may yet take effect; do not ask anew, but fetch its outcome with: pulse-qr-agent result " + id}
}

// follow does the delegate's part of the stage that r has reached.
func (w *Workstation) follow(ctx context.Context, r *request) {
	var stage Stage
	var challenge pulse.Challenge
	_ = w.loop.Read(func() error {
		stage, challenge = r.stage, r.challenge
		return nil
	})
	if stage != Signing {
		if r.Progress != nil {
			r.Progress(r.ID, stage)
		}
		return
	}
	ctx, cancel := context.WithTimeout(ctx, signingLife)
	defer cancel()
	signed, err := r.Sign(ctx, challenge)
	_ = w.loop.Do(func() error {
		w.takeSignature(r, signed, err)
		return nil
	})
}

var requestID = regexp.MustCompile(`^[[:graph:]]{1,128}$`)

// admit queues r or ends it, or returns the unfinished request that it repeats.
func (w *Workstation) admit(r *request) (first *request) {
	if err := w.checkPaired(); err != nil {
		if r.ID != "" {
			err = fmt.Errorf("%w; then ask again under the same id, since an earlier request under it may have run", err)
		}
		r.end(Reply{Outcome: outcome.Locked, Reason: err.Error()})
		return nil
	}
	d, known := w.delegateWith(r.Delegate)
	r.entry = audit.Entry{Delegate: d.Name, DelegateKey: r.Delegate, Route: clip(r.Route), AskedAt: w.now()}
	err := r.name(w)
	if !known {
		err = fmt.Errorf("this key is no delegate here; the operator adds it with: pulse-qr-agent delegate add NAME --public-key %s", r.Delegate)
	}
	if err == nil {
		err = r.read(w.routes)
	}
	if r.key != "" {
		var repeated bool
		if first, repeated, err = w.repeat(r, err); repeated {
			return first
		}
	}
	if err == nil {
		err = w.checkAllowed(r, d)
	}
	if err == nil {
		err = w.enqueue(r)
	}
	if err != nil {
		w.refuse(r, err)
	}
	return nil
}

func (r *request) name(w *Workstation) error {
	if r.ID = strings.TrimSpace(r.ID); r.ID == "" {
		nonce, err := pulse.NewNonce(w.config.Random)
		if err != nil {
			return failure(err)
		}
		r.ID = fmt.Sprintf("%x", nonce[:8])
	}
	if !requestID.MatchString(r.ID) {
		r.ID = ""
		return errors.New("an id is up to 128 ASCII letters, digits and marks, without spaces")
	}
	r.entry.ID, r.key = r.ID, w.requestKey(r.Delegate, r.ID)
	return nil
}

func (w *Workstation) requestKey(delegate pulse.PublicKey, id string) string {
	return pulse.Sum(fmt.Appendf(nil, "%s %s %s", w.keys.executor.ID(), delegate, strings.TrimSpace(id))).String()[:32]
}

func (r *request) read(routes routeSet) (err error) {
	if r.route, err = routes.find(r.Route); err != nil {
		return err
	}
	if r.Invalid != nil {
		return r.Invalid
	}
	form := r.route.Form
	if r.payload == nil {
		if r.payload, err = form.Compose(r.Args); err != nil {
			return err
		}
	}
	if r.act, err = form.Parse(r.payload); err != nil {
		return err
	}
	r.entry.Route, r.entry.Payload = form.Route, string(r.payload)
	if form.HasAmount() {
		r.entry.Amount = form.FormatAmount(r.act.Amount)
	}
	return nil
}

var errStopped = &verdictError{outcome.Stopped, errors.New("the operator stopped the gate; they resume it in its window, or with: pulse-qr-agent resume")}

// checkAllowed spares the owner a request that the gate or the route would refuse.
func (w *Workstation) checkAllowed(r *request, d delegate) error {
	lease := w.leases[d.Ticket]
	proposeOne := "the operator proposes a ticket with: pulse-qr-agent ticket " + d.Name
	switch {
	case w.stopped:
		return errStopped
	case w.fault != nil:
		return failure(w.fault)
	case r.SharesUser && !r.route.Form.Practice && !w.settings.AllowSameUser:
		return errors.New("this delegate runs as the gate's OS user or as root, and so could take the credentials: it gets only the practice route. " +
			"Run it as another user (pulse-qr-agent delegate add NAME --user USER), or accept the risk with: pulse-qr-agent same-user allow")
	case lease == nil:
		return errors.New("this delegate has no ticket; " + proposeOne)
	}
	err := lease.Over(w.now())
	if err == nil {
		err = lease.Covers(r.action())
	}
	if err != nil {
		return fmt.Errorf("%w (%s)", err, proposeOne)
	}
	return r.route.Ready(w.keys.secret)
}

func (r *request) action() gate.Action {
	form := r.route.Form
	return gate.Action{Route: form.Route, RouteHash: form.Hash(), Payload: r.payload, Amount: r.act.Amount, Reference: r.key}
}

func (w *Workstation) enqueue(r *request) error {
	if err := w.queue.hasRoom(r.Delegate, w.config.Uptime()); err != nil {
		return err
	}
	entry, err := json.Marshal(r.entry)
	if err == nil {
		err = w.folder.DB.AddRequest(r.key, entry)
	}
	if err != nil {
		return failure(fmt.Errorf("cannot journal the request: %w", err))
	}
	w.queue.add(r)
	w.move(r, Queued)
	return nil
}

func (w *Workstation) move(r *request, stage Stage) {
	r.stage, r.since = stage, w.config.Uptime()
	select {
	case r.moved <- struct{}{}:
	default:
	}
}

func (r *request) end(reply Reply) {
	r.reply = reply
	r.reply.ID = r.ID
	r.Files.Close()
	close(r.done)
}

// clip bounds and mends a delegate's text for the log.
func clip(text string) string { return strings.ToValidUTF8(text[:min(len(text), 1024)], "\uFFFD") }
