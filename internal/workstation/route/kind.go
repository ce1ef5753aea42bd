package route

import (
	"context"
	"crypto/ed25519"
	"errors"
	"time"

	"golang.org/x/crypto/ssh"

	"github.com/pulse-qr/pulse-qr/internal/act/outcome"
	"github.com/pulse-qr/pulse-qr/internal/act/payload"
)

// Kind is what differs from one kind of route to the next. Its fields are in
// [Route.Form]. A kind that route files can name also has a [Format]. It may also
// be a [Describer], [Reconciler], [Rehearser] or [Expecter]. Its methods may be
// called from several goroutines at once.
type Kind interface {
	// Prepare does all of an act that can be undone.
	Prepare(Call) (Job, error)
}

// Reconciler is a kind that can look up what became of an act.
type Reconciler interface {
	// CanReconcile reports whether this route is set up to do so.
	CanReconcile() bool
	// Reconcile answers as [Route.Reconcile] describes.
	Reconcile(context.Context, Call) (Result, error)
}

// Expecter is a kind that has something slow to do before any act, such as starting a child process.
type Expecter interface {
	// Expect must return at once, and have no effect that outlasts the gate.
	Expect()
}

// Rehearser is a kind that can tell `route check` what it would do.
type Rehearser interface {
	// Rehearse has no effect, and no secrets or files. The owner does not see its text.
	Rehearse(payload.Act) (string, error)
}

// Call is one act as its kind gets it: parsed, with its secrets found and its pins and files checked.
type Call struct {
	Form           payload.Form
	Act            payload.Act
	Files          Files             // none when reconciling
	Secrets        map[string]string // only those that the route names
	Signer         ssh.Signer
	LoginKey       ed25519.PrivateKey // the gate's key for ssh logins
	IdempotencyKey string
	Marker         Marker     // for the act's child to hold; none when reconciling
	OutputLimit    int        // if set, so much output is kept, and a child that writes more is stopped
	State          any        // that of the act's [Description]; only in Prepare
	Live           Live       // only in Prepare
	Attachment     Attachment // only in Describe, and nil if the delegate attaches nothing
	Spool          *Spool     // only in Describe

	Lines LineJournal // only in Prepare, and only with one call a line
	// When reconciling: the line to look up, or 0 for the whole act, and the least time since it was sent.
	Line int
	Age  time.Duration
}

// Job is one prepared act. Use it from one goroutine at a time.
type Job interface {
	// Dispatch is the irreversible step. It returns once the act has begun, and an error means that nothing ran.
	Dispatch() error
	// Wait returns the result of a dispatched job. If ctx ends first, the act is stopped and its outcome is Unknown.
	Wait(ctx context.Context) Result
	// Close releases the job, and stops the act if that still runs.
	Close()
}

// Result is how an act ended.
type Result struct {
	Outcome        outcome.Outcome // Allow, Failed or Unknown
	ExitCode       int             // -1 if the program did not exit by itself
	Output, Errors []byte          // the first MaxOutput bytes of each, secrets redacted
	Data           []byte          // from a child to its own kind, whole; it goes no further
	Reason         string
}

// orUnknown turns a missing or unfitting outcome into Unknown, which claims nothing.
func (r Result) orUnknown() Result {
	if !r.Outcome.Dispatched() {
		r.Outcome = outcome.Unknown
	}
	return r
}

// guardedJob holds every kind to three rules: an act is dispatched at most once,
// only while its files are as approved, and ends as Allow, Failed or Unknown.
type guardedJob struct {
	job       Job
	lastCheck func() error
	spent     bool
}

func (g *guardedJob) Dispatch() error {
	if g.spent {
		return errors.New("the act was already started or closed")
	}
	g.spent = true
	if err := g.lastCheck(); err != nil {
		return err
	}
	return g.job.Dispatch()
}

func (g *guardedJob) Wait(ctx context.Context) Result { return g.job.Wait(ctx).orUnknown() }

func (g *guardedJob) Close() {
	g.spent = true
	g.job.Close()
}

// InstantJob makes a job of an act that is over at once. An error from act must mean that it had no effect.
func InstantJob(act func() (output []byte, err error)) Job { return &instantJob{act: act} }

type instantJob struct {
	act    func() ([]byte, error)
	result Result
}

func (j *instantJob) Dispatch() error {
	output, err := j.act()
	if err == nil {
		j.result = Result{Outcome: outcome.Allow, Output: output}
	}
	return err
}

func (j *instantJob) Wait(context.Context) Result { return j.result }

func (j *instantJob) Close() {}
