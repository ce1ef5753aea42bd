package route

import (
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"os/exec"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/pulse-qr/pulse-qr/internal/act/payload"
)

// Job is one prepared act. Use it from one goroutine at a time.
type Job struct {
	builtin func() ([]byte, error)

	cmd            *exec.Cmd
	program        *program
	stdin          io.Closer
	stdout, stderr *capture

	started bool
	done    chan struct{} // closed once result is set
	stop    context.CancelCauseFunc
	result  Result
}

func (r *Route) job(command *command, act payload.Act, in Input) (*Job, error) {
	secrets, err := r.secrets(in.Secret)
	if err != nil {
		return nil, err
	}
	if err := r.program.unchanged(); err != nil {
		return nil, err
	}
	values := map[string]string{idempotencyKey: in.IdempotencyKey}
	env := maps.Clone(r.program.env)
	env["PULSE_QR_IDEMPOTENCY_KEY"] = in.IdempotencyKey
	if r.Form.HasAmount() {
		env["PULSE_QR_AMOUNT"] = r.Form.Decimal(act.Amount)
		env["PULSE_QR_AMOUNT_MINOR"] = strconv.FormatInt(act.Amount, 10)
		env["PULSE_QR_CURRENCY"] = r.Form.Currency
	}
	for _, v := range act.Values {
		name, text := fieldPrefix+strings.ToUpper(v.Field.Name), v.Text
		if v.Field.Type == payload.File && text != "" {
			env[name+"_SHA256"], text = fmt.Sprintf("%x", v.File.SHA256), ""
			if staged, ok := in.Files.byField[v.Field.Name]; ok {
				text = staged.path()
			}
		}
		values[v.Field.Name], env[name] = text, text
	}
	maps.Copy(env, secrets)

	hidden := spellings(secrets)
	j := &Job{program: r.program, stdout: newCapture(hidden), stderr: newCapture(hidden)}
	j.cmd = &exec.Cmd{
		Path: command.path, Args: command.expand(values), Dir: r.program.dir,
		Stdout: j.stdout, Stderr: j.stderr, SysProcAttr: ownGroup(),
		// A program may leave a child running that holds its output open.
		WaitDelay: time.Second,
	}
	for name, value := range env {
		j.cmd.Env = append(j.cmd.Env, name+"="+value)
	}
	switch input := values[command.stdin.Name]; {
	case len(act.Rows) > 0:
		j.cmd.Stdin = strings.NewReader(act.Table())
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

// Start is the irreversible step. It returns once the process has started, and
// an error means that nothing ran. A job starts at most once.
func (j *Job) Start() error {
	if j.started {
		return errors.New("the act was already started or closed")
	}
	j.started = true
	if j.builtin != nil {
		output, err := j.builtin()
		if err == nil {
			j.result = Result{Outcome: Succeeded, Output: output}
		}
		return err
	}
	if err := j.cmd.Start(); err != nil {
		return fmt.Errorf("the route's program did not start: %w", err)
	}
	var ctx context.Context
	ctx, j.stop = context.WithCancelCause(context.Background())
	j.done = make(chan struct{})
	go j.supervise(ctx)
	return nil
}

func (j *Job) supervise(ctx context.Context) {
	defer close(j.done)
	ctx, cancel := context.WithTimeoutCause(ctx, j.program.timeout, fmt.Errorf("it ran past its timeout of %s", j.program.timeout))
	defer cancel()
	disarm := context.AfterFunc(ctx, func() { killGroup(j.cmd.Process) })
	_ = j.cmd.Wait() // ProcessState says all that matters
	killed := !disarm()

	code := j.cmd.ProcessState.ExitCode()
	j.result = Result{ExitCode: code, Output: j.stdout.redacted(), Errors: j.stderr.redacted()}
	const unsure = ", so the act may or may not have taken effect"
	switch {
	case code == 0:
		j.result.Outcome = Succeeded
	case killed:
		j.result.ExitCode, j.result.Reason = -1, fmt.Sprint("the program was stopped because ", context.Cause(ctx), unsure)
	// A shell exits above 128 when its child was killed, and ssh when the link broke.
	case code < 0 || code > 128 || slices.Contains(j.program.unknownExits, code):
		j.result.Reason = fmt.Sprint("the program ended with ", j.cmd.ProcessState, unsure)
	default:
		j.result.Outcome, j.result.Reason = Failed, fmt.Sprint("the program ended with ", j.cmd.ProcessState)
	}
}

var errStopping = errors.New("the gate was stopping")

// Wait returns the result of a started job. If ctx ends first, the program is
// killed and the outcome is Unknown.
func (j *Job) Wait(ctx context.Context) Result {
	if j.done != nil {
		defer context.AfterFunc(ctx, func() { j.stop(errStopping) })()
		<-j.done
	}
	return j.result
}

// Close releases the job, and kills its program if that still runs.
func (j *Job) Close() {
	j.started = true
	if j.done != nil {
		j.stop(errStopping)
		<-j.done
	}
	if j.stdin != nil {
		j.stdin.Close()
	}
}
