package program

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strings"
	"time"

	"github.com/pulse-qr/pulse-qr/internal/act/outcome"
	"github.com/pulse-qr/pulse-qr/internal/act/payload"
	"github.com/pulse-qr/pulse-qr/internal/workstation/route"
	"github.com/pulse-qr/pulse-qr/internal/workstation/route/child"
)

var task = child.Define("program", prepare)

// launch is one run of a command, as the child gets it.
type launch struct {
	Args, Env []string
	Dir       string
	// Standard input is the file, if there is one, and else the text.
	InputFile, InputText string
	Exits                exits
	// LeavesNothing is for a preview, whose success lets no process outlive the timeout.
	LeavesNothing bool
}

// exits says which exit codes other than 0 are failures, rather than unknown.
type exits struct {
	Failed, Unknown []int
	// OthersFail is false if there is money at stake, since a program may pay and then fail.
	OthersFail bool
}

func (e exits) isFailure(code int) bool {
	// A shell exits above 128 when its child was killed, and ssh when the link broke.
	ordinary := code > 0 && code <= 128 && !slices.Contains(e.Unknown, code)
	return slices.Contains(e.Failed, code) || e.OthersFail && ordinary
}

func (p *program) launchOf(command *command, call route.Call) (launch, error) {
	values, env := p.variables(call)
	l := launch{Args: command.expand(values), Dir: p.dir, Exits: command.exits}
	for name, value := range env {
		l.Env = append(l.Env, name+"="+value)
	}
	switch input := values[command.stdin.Name]; {
	case len(call.Act.Rows) > 0:
		l.InputText = call.Act.Table()
	case command.stdin.Type == payload.File:
		l.InputFile = input
	default:
		l.InputText = input
	}
	return l, command.checkValues(values)
}

// run is a launch within the child.
type run struct {
	session *child.Session
	cmd     *exec.Cmd
	launch  launch
}

func prepare(_ context.Context, session *child.Session, l launch) (child.Act, error) {
	cmd := &exec.Cmd{
		Path: l.Args[0], Args: l.Args, Env: l.Env, Dir: l.Dir, Stdout: session.Output, Stderr: session.Errors,
		// A program may leave a child running that holds its output open.
		WaitDelay: time.Second,
	}
	switch {
	case l.InputFile != "":
		file, err := os.Open(l.InputFile)
		if err != nil {
			return nil, err
		}
		cmd.Stdin = file
	case l.InputText != "":
		cmd.Stdin = strings.NewReader(l.InputText)
	}
	return &run{session, cmd, l}, nil
}

func (r *run) Start() error {
	if err := r.session.StartProgram(r.cmd); err != nil {
		return fmt.Errorf("the route's program did not start: %w", err)
	}
	return nil
}

func (r *run) Wait(ctx context.Context) route.Result {
	_ = r.cmd.Wait() // ProcessState says all that matters
	result := route.Result{Outcome: outcome.Unknown, ExitCode: r.cmd.ProcessState.ExitCode()}
	switch {
	case result.ExitCode == 0 && r.launch.LeavesNothing:
	case result.ExitCode == 0:
		result.Outcome = outcome.Allow
	case ctx.Err() != nil:
		result.ExitCode = -1
		result.Reason = fmt.Sprint("the program was stopped because ", context.Cause(ctx), child.Unsure)
	case r.launch.Exits.isFailure(result.ExitCode):
		result.Outcome = outcome.Failed
		result.Reason = fmt.Sprint("the program ended with ", r.cmd.ProcessState)
	default:
		result.Reason = fmt.Sprint("the program ended with ", r.cmd.ProcessState, child.Unsure)
	}
	return result
}
