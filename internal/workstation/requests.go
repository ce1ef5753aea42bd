package workstation

import (
	"context"
	"errors"
	"io"
	"sync/atomic"
	"time"

	"github.com/pulse-qr/pulse-qr/gate"
	"github.com/pulse-qr/pulse-qr/internal/act/outcome"
	"github.com/pulse-qr/pulse-qr/internal/act/payload"
	"github.com/pulse-qr/pulse-qr/internal/link/message"
	"github.com/pulse-qr/pulse-qr/internal/workstation/audit"
	"github.com/pulse-qr/pulse-qr/internal/workstation/journal"
	"github.com/pulse-qr/pulse-qr/internal/workstation/lines"
	"github.com/pulse-qr/pulse-qr/internal/workstation/route"
	"github.com/pulse-qr/pulse-qr/pulse"
)

// Caller is who asks. Whoever passes one on has checked that the peer holds the Delegate key.
type Caller struct {
	Delegate pulse.PublicKey
	// SharesUser says that the peer runs as the gate's OS user or as root, or that nobody can tell.
	SharesUser bool
}

// Ask is a delegate's request. Its functions are called on the goroutine that called Request.
type Ask struct {
	Caller
	// ID makes a retry return the first outcome. If it is empty, one is made up.
	ID string
	// MadeUpID says that ID is not the asker's own, so that this may be a blind retry.
	MadeUpID bool
	// ConfirmsLater says that returning the reply does not deliver it: [Workstation.Confirm] does.
	ConfirmsLater bool
	Route         string
	// Wait, if set, is how long the request waits for the owner, from now. Otherwise they get time to read it.
	Wait time.Duration
	// Why is shown to the owner as the delegate's own words.
	Why string
	// Values gets the delegate's values for the route's form, and passes each file
	// to copyFile. It is called only for a known delegate and route. An error
	// refuses the request, which is logged unless the error is ErrHungUp.
	Values func(form payload.Form, copyFile FileCopier) ([]payload.Arg, error)
	// Attachment, if set, puts a route's questions to the delegate.
	Attachment route.Attachment
	// Sign gets the delegate's signature when its turn comes, and again for each
	// fresh challenge. It must return when ctx ends.
	Sign func(ctx context.Context, challenge pulse.Challenge) (pulse.Request, error)
	// Group, if set, has this request at Position, from 1. Each member needs a call of Request of its own.
	Group    *Group
	Position int
	// Progress, if set, is told of stages as they are reached.
	Progress func(id string, stage Stage)
	// Live gets the output of an act that runs in a child, from other goroutines, also after a PENDING reply.
	Live route.Live
}

// FileCopier takes the gate's own copy of a file, and returns the value that stands for it.
type FileCopier func(field payload.Field, name string, contents io.Reader) (payload.Arg, error)

// ErrHungUp says that a delegate left before it had sent its values.
var ErrHungUp = errors.New("the delegate hung up before it sent its values")

// Reply is how a request ended.
type Reply = journal.Reply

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

// request is an Ask on its way.
type request struct {
	Ask
	key   string      // its name in the journal, and the route's idempotency key
	entry audit.Entry // its log entry so far

	unreadable error     // why its route or values could not be read
	admittedBy *unlocked // nil until it is queued
	repeats    *request  // the one under way that has its id

	route   *route.Route
	payload []byte
	act     payload.Act
	files   route.Files
	spool   *route.Spool
	lines   *lines.Plan // nil unless each line of its batch is a call

	documents  documents
	describing bool // its documents are still to be made
	load       load

	fingerprint pulse.Hash // the same for every request for this very act
	arrival     int        // its place among all that were queued
	mayRepeat   bool       // another request for this act may have taken effect

	stage        Stage
	stageBegan   time.Duration
	policy       pulse.Policy
	endsAt       pulse.Millis // the request's own deadline; its first turn sets it if nothing else has
	allottedAt   pulse.Millis // when its turn set endsAt; zero if something else did
	ticketEndsAt pulse.Millis
	challenge    pulse.Challenge
	hint         message.Hint      // of challenge
	lapsed       []pulse.Challenge // those that it had before
	signed       pulse.Request
	listed       *message.Challenge // its latest signed challenge, for the monitor
	shownAmong   int                // the longest listing that it has been in
	approval     *pulse.Approval    // with the permit for challenge, once that has been scanned
	withdrawn    bool
	denial       atomic.Pointer[pulse.Denial] // the dispatch reads it, off the loop

	told  Stage         // the last that Progress was given
	moved chan struct{} // one pending signal that the stage changed
	done  chan struct{}
	reply Reply // set before done is closed
}

var withdrawn = Reply{Outcome: outcome.Withdrawn, Reason: "the delegate withdrew the request"}

// Request waits for an act's outcome. If ctx ends before the approval, the
// request is withdrawn. If it ends later, the act goes on and the reply is PENDING.
func (w *Workstation) Request(ctx context.Context, ask Ask) Reply {
	reply := w.request(ctx, ask)
	if reply.Unconfirmed && !ask.ConfirmsLater {
		_ = w.Confirm(ask.Delegate, reply.ID, reply.Known()) // without it, the gate is only more careful
	}
	return reply
}

func (w *Workstation) request(ctx context.Context, ask Ask) Reply {
	r := &request{Ask: ask, moved: make(chan struct{}, 1), done: make(chan struct{})}
	defer r.Group.abandon()
	borrowed, err := w.borrowUnlocked()
	if err != nil {
		return r.endLocked(err)
	}
	r.unreadable = unknownDelegate(ask.Delegate)
	if w.Knows(ask.Delegate) {
		r.spool = w.storage.Spool()
		r.unreadable = r.read(borrowed)
	}
	switch {
	case errors.Is(r.unreadable, ErrHungUp):
		r.end(withdrawn)
	case r.Group == nil:
		w.admit([]*request{r})
	default:
		r.Group.gather(ctx, r, w.admit)
	}
	switch {
	case r.repeats != nil:
		if r.Progress != nil {
			r.Progress(r.ID, Queued)
		}
		return replayed(r.repeats.await(ctx))
	case r.admittedBy == nil:
		return r.reply
	}
	return r.admittedBy.accompany(ctx, r)
}

// read finds the route and takes the delegate's values. That can be slow, so it runs outside the loop.
func (r *request) read(u *unlocked) error {
	found, err := u.catalog.Find(r.Route)
	if err != nil {
		return err
	}
	copyFile := func(field payload.Field, name string, contents io.Reader) (payload.Arg, error) {
		if r.spool == nil {
			return payload.Arg{}, errors.New("this workstation has no disk to keep a file on")
		}
		return r.spool.Stage(&r.files, field, name, contents)
	}
	values, err := r.Values(found.Form, copyFile)
	if err != nil {
		return err
	}
	r.payload, err = found.Form.Compose(values)
	if err != nil {
		r.entry.About = gistOf(values)
		return err
	}
	return r.bindTo(found)
}

// bindTo reads the payload by a route's form, as the phone will.
func (r *request) bindTo(found *route.Route) error {
	act, err := found.Form.Parse(r.payload)
	if err != nil {
		return err
	}
	r.route, r.act = found, act
	r.entry.Route, r.entry.Payload = found.Form.Route, string(r.payload)
	if found.Form.HasAmount() {
		r.entry.Amount = found.Form.FormatAmount(act.Amount)
	}
	return nil
}

func (r *request) action() gate.Action {
	form := r.route.Form
	return gate.Action{
		Route: form.Route, RouteHash: form.Hash(), Payload: r.payload, Amount: r.act.Amount, Reference: r.key,
		MayRepeat: r.mayRepeat, DocumentsHash: r.documents.list.Hash(),
	}
}

// accompany does the delegate's part of each stage, outside the loop, until the request ends or ctx does.
func (u *unlocked) accompany(ctx context.Context, r *request) Reply {
	for {
		select {
		case <-r.done:
			return r.reply
		case <-r.moved:
			u.followStage(ctx, r)
		case <-ctx.Done():
			u.jobs.onLoop(func() {
				r.withdrawn = true
				u.endWaiting(func(other *request) bool { return other == r }, withdrawn)
			})
			return r.await(ctx)
		}
	}
}

func (u *unlocked) followStage(ctx context.Context, r *request) {
	var stage Stage
	var challenge pulse.Challenge
	var describing bool
	_ = u.jobs.loop.Read(func() error {
		stage, challenge, describing = r.stage, r.challenge, r.describing
		return nil
	})
	switch {
	case describing:
		u.makeDocuments(ctx, r)
	case stage == Signing:
		ctx, cancel := context.WithTimeout(ctx, signingLife)
		defer cancel()
		signed, err := r.Sign(ctx, challenge)
		u.jobs.onLoop(func() { u.takeSignature(r, signed, err) })
	case r.Progress != nil && stage != r.told:
		r.told = stage
		r.Progress(r.ID, stage)
	}
}

// await returns the reply, or PENDING if ctx ends first.
func (r *request) await(ctx context.Context) Reply {
	select {
	case <-r.done:
	case <-ctx.Done():
	}
	if !r.ended() {
		return pending(r.ID)
	}
	return r.reply
}

func pending(id string) Reply {
	reply := Reply{Outcome: outcome.Pending, ID: id, Reason: "the request has not ended, and may yet take effect"}
	return reply.With(outcome.Remedy{Do: outcome.FetchResult, ID: id})
}

func (r *request) moveTo(stage Stage, now time.Duration) {
	r.stage, r.stageBegan = stage, now
	select {
	case r.moved <- struct{}{}:
	default:
	}
}

func (r *request) ended() bool {
	select {
	case <-r.done:
		return true
	default:
		return false
	}
}

func (r *request) end(reply Reply) {
	r.reply, r.describing = reply, false
	r.reply.ID = r.ID
	r.files.Close()
	r.documents.state.Close()
	close(r.done)
}

// endLocked answers for a workstation that has no gate, and so can neither look an id up nor log.
func (r *request) endLocked(why error) Reply {
	reply := Reply{Outcome: outcome.Locked, Reason: why.Error(), Cause: why}
	if r.ID != "" && !r.MadeUpID {
		reply = reply.With(outcome.Remedy{Do: outcome.RepeatID, ID: r.ID})
	}
	r.end(reply)
	return r.reply
}
