package program

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"slices"
	"strings"
	"time"

	"github.com/pulse-qr/pulse-qr/internal/act/outcome"
	"github.com/pulse-qr/pulse-qr/internal/act/payload"
	"github.com/pulse-qr/pulse-qr/internal/workstation/route"
)

// job is one run of a command.
type job struct {
	cmd            *exec.Cmd
	program        *program
	stdin          io.Closer
	stdout, stderr *route.Capture

	done   chan struct{} // nil until dispatched, and closed once result is set
	stop   context.CancelCauseFunc
	result route.Result
}

func (p *program) newJob(command *command, call route.Call) (route.Job, error) {
	values, env := p.variables(call)
	j := &job{program: p, stdout: route.NewCapture(call.Secrets), stderr: route.NewCapture(call.Secrets)}
	j.cmd = &exec.Cmd{
		Path: command.path, Args: command.expand(values), Dir: p.dir,
		Stdout: j.stdout, Stderr: j.stderr, SysProcAttr: ownGroup(),
		// A program may leave a child running that holds its output open.
		WaitDelay: time.Second,
	}
	for name, value := range env {
		j.cmd.Env = append(j.cmd.Env, name+"="+value)
	}
	input := values[command.stdin.Name]
	switch {
	case len(call.Act.Rows) > 0:
		j.cmd.Stdin = strings.NewReader(call.Act.Table())
	case input != "" && command.stdin.Type == payload.File:
		file, err := os.Open(input)
		if err != nil {
			return nil, err
		}
		j.cmd.Stdin, j.stdin = file, file
	case input != "":
		j.cmd.Stdin = strings.NewReader(input)
	}
	return j, nil
}

func (j *job) Dispatch() error {
	if err := j.cmd.Start(); err != nil {
		return fmt.Errorf("the route's program did not start: %w", err)
	}
	var ctx context.Context
	ctx, j.stop = context.WithCancelCause(context.Background())
	j.done = make(chan struct{})
	go j.supervise(ctx)
	return nil
}

// supervise waits for the program, kills it if ctx or the timeout ends first, and sets the result.
func (j *job) supervise(ctx context.Context) {
	defer close(j.done)
	tooSlow := fmt.Errorf("it ran past its timeout of %s", j.program.timeout)
	ctx, cancel := context.WithTimeoutCause(ctx, j.program.timeout, tooSlow)
	defer cancel()
	disarm := context.AfterFunc(ctx, func() { killGroup(j.cmd.Process) })
	_ = j.cmd.Wait() // ProcessState says all that matters
	killed := !disarm()

	code := j.cmd.ProcessState.ExitCode()
	j.result = route.Result{Outcome: outcome.Unknown, ExitCode: code}
	j.result.Output, j.result.Errors = j.stdout.Redacted(), j.stderr.Redacted()
	const unsure = ", so the act may or may not have taken effect"
	switch {
	case code == 0:
		j.result.Outcome = outcome.Allow
	case killed:
		j.result.ExitCode = -1
		j.result.Reason = fmt.Sprint("the program was stopped because ", context.Cause(ctx), unsure)
	// A shell exits above 128 when its child was killed, and ssh when the link broke.
	case code < 0 || code > 128 || slices.Contains(j.program.unknownExits, code):
		j.result.Reason = fmt.Sprint("the program ended with ", j.cmd.ProcessState, unsure)
	default:
		j.result.Outcome = outcome.Failed
		j.result.Reason = fmt.Sprint("the program ended with ", j.cmd.ProcessState)
	}
}

var errStopping = errors.New("the gate was stopping")

// Wait returns the result of a started job. If ctx ends first, the program is
// killed and the outcome is Unknown.
func (j *job) Wait(ctx context.Context) route.Result {
	if j.done != nil {
		defer context.AfterFunc(ctx, func() { j.stop(errStopping) })()
		<-j.done
	}
	return j.result
}

// Close releases the job, and kills its program if that still runs.
func (j *job) Close() {
	if j.done != nil {
		j.stop(errStopping)
		<-j.done
	}
	if j.stdin != nil {
		j.stdin.Close()
	}
}
