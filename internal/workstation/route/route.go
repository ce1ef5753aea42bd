// Package route loads the operator's routes and runs their acts.
//
// [Load] returns the built-in routes and one for each TOML file. An act then
// takes four steps: [Route.Ready] before the owner is asked, [Route.Prepare]
// once it is consumed, [Job.Start] inside the gate's dispatch, and [Job.Wait].
// Only Start has an effect.
package route

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/crypto/ssh"

	"github.com/pulse-qr/pulse-qr/internal/act/payload"
)

// Route is one thing that a delegate may ask for.
type Route struct {
	Form        payload.Form
	Description string   // for delegates; the owner does not see it
	Secrets     []string // names of the secrets that its program gets
	Path        string   // of its file; empty if built in

	builtin func(payload.Act, Input) (output []byte, err error)
	program *program
}

// Input is what one act runs with.
type Input struct {
	Payload        []byte
	Files          Files // still the caller's to close
	Secret         func(name string) ([]byte, bool)
	Signer         ssh.Signer
	IdempotencyKey string
}

// Outcome is what is known of an act that was started.
type Outcome uint8

// The outcomes. Unknown is the zero value, so that nothing succeeds by default.
const (
	Unknown Outcome = iota // it may or may not have taken effect
	Succeeded
	Failed
)

func (o Outcome) String() string { return [...]string{"unknown", "succeeded", "failed"}[o] }

// Result is how an act ended.
type Result struct {
	Outcome        Outcome
	ExitCode       int    // -1 if the program did not exit by itself
	Output, Errors []byte // the first MaxOutput bytes of each, secrets redacted
	Reason         string
}

// ErrNoReconcile is returned for a route that has no reconcile command.
var ErrNoReconcile = errors.New("the route has no reconcile command: look the act up at its provider, by its idempotency key")

// Load returns the built-in routes, and those of the *.toml files in dir. With
// a nil signer there are no signing routes. A bad file is a problem of its own,
// and the other routes still load.
func Load(dir string, signer ssh.PublicKey) (routes []*Route, problems []error) {
	routes = builtins(signer)
	entries, err := os.ReadDir(dir)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		problems = append(problems, err)
	}
	for _, entry := range entries {
		if !strings.EqualFold(filepath.Ext(entry.Name()), ".toml") || strings.HasPrefix(entry.Name(), ".") {
			continue
		}
		r, err := LoadFile(filepath.Join(dir, entry.Name()))
		if err == nil && slices.ContainsFunc(routes, func(other *Route) bool { return other.Form.Route == r.Form.Route }) {
			err = fmt.Errorf("%s: another file also defines route %s: rename one", r.Path, r.Form.Route)
		}
		if err != nil {
			problems = append(problems, err)
			continue
		}
		routes = append(routes, r)
	}
	return routes, problems
}

// Pinned lists the files whose bytes are part of the route's hash.
func (r *Route) Pinned() (paths []string) {
	if r.program != nil {
		for _, pin := range r.program.pins {
			paths = append(paths, pin.path)
		}
	}
	return paths
}

// Rehearse returns the program and arguments that an act would run, with
// stand-ins for what only the gate knows. A built-in route has none.
func (r *Route) Rehearse(act payload.Act) []string {
	if r.program == nil {
		return nil
	}
	values := map[string]string{idempotencyKey: "KEY"}
	for _, v := range act.Values {
		if values[v.Field.Name] = v.Text; v.File.Name != "" {
			values[v.Field.Name] = filepath.Join("COPY", v.File.Name)
		}
	}
	return r.program.act.expand(values)
}

// Ready says why an act could not run now, so that the owner is not asked in vain.
func (r *Route) Ready(secret func(string) ([]byte, bool)) error {
	if r.program == nil {
		return nil
	}
	if _, err := r.secrets(secret); err != nil {
		return err
	}
	return r.program.unchanged()
}

func (r *Route) secrets(secret func(string) ([]byte, bool)) (map[string]string, error) {
	values := map[string]string{}
	for _, name := range r.Secrets {
		var value []byte
		if secret != nil {
			value, _ = secret(name)
		}
		if len(value) == 0 || slices.Contains(value, 0) {
			return nil, fmt.Errorf("route %s needs the secret %s, as text: the operator sets it with `pulse-qr-agent secret set %[2]s`", r.Form.Route, name)
		}
		values[name] = string(value)
	}
	return values, nil
}

// Prepare does all that can be undone. The caller closes the job.
func (r *Route) Prepare(in Input) (*Job, error) {
	act, err := r.Form.Parse(in.Payload)
	if err != nil {
		return nil, err
	}
	if err := in.Files.match(act); err != nil {
		return nil, err
	}
	if r.builtin != nil {
		return &Job{builtin: func() ([]byte, error) { return r.builtin(act, in) }}, nil
	}
	return r.job(r.program.act, act, in)
}

// CanReconcile reports whether the route has a reconcile command.
func (r *Route) CanReconcile() bool { return r.program != nil && r.program.reconcile != nil }

// Reconcile asks the route's read-only command what became of an act. The
// outcome is the act's: Succeeded if it took effect, Failed if it surely did
// not, and otherwise Unknown. It needs no files.
func (r *Route) Reconcile(ctx context.Context, in Input) (Result, error) {
	if !r.CanReconcile() {
		return Result{}, ErrNoReconcile
	}
	act, err := r.Form.Parse(in.Payload)
	if err != nil {
		return Result{}, err
	}
	in.Files = Files{}
	job, err := r.job(r.program.reconcile, act, in)
	if err != nil {
		return Result{}, err
	}
	defer job.Close()
	if err := job.Start(); err != nil {
		return Result{}, err
	}
	// Programs exit 1 or 2 when they crash, which must not read as "not paid".
	const notDone = 10
	result := job.Wait(ctx)
	switch result.ExitCode {
	case 0:
		result.Reason = "the route's reconcile command found that the act took effect"
	case notDone:
		result.Outcome, result.Reason = Failed, "the route's reconcile command found that the act did not take effect"
	default:
		result.Outcome, result.Reason = Unknown, "the route's reconcile command could not tell: "+result.Reason
	}
	return result, nil
}
