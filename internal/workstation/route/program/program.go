package program

import (
	"context"
	"fmt"
	"maps"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"github.com/pulse-qr/pulse-qr/internal/act/outcome"
	"github.com/pulse-qr/pulse-qr/internal/act/payload"
	"github.com/pulse-qr/pulse-qr/internal/workstation/route"
	"github.com/pulse-qr/pulse-qr/internal/workstation/route/child"
)

// fieldPrefix starts the names of the environment variables that hold fields.
const fieldPrefix = "FIELD_"

// program is what a route file runs, and how.
type program struct {
	act, reconcile *command
	dir            string
	env            map[string]string
	timeout        time.Duration
}

// Rehearse gives the command line, with stand-ins for what is known only at dispatch.
func (p *program) Rehearse(act payload.Act) (string, error) {
	values := map[string]string{route.IdempotencyKeyName: "KEY"}
	for _, v := range act.Values {
		values[v.Field.Name] = v.Text
		if v.Field.Type == payload.File {
			values[v.Field.Name] = forEachFile(v, func(f payload.FileInfo) string {
				return filepath.Join("COPY", f.Name)
			})
		}
	}
	return fmt.Sprintf("The gate would run:\n    %q", p.act.expand(values)), nil
}

// forEachFile gives a line for each of a value's files.
func forEachFile(v payload.Value, line func(payload.FileInfo) string) string {
	var lines []string
	for _, file := range v.Files {
		lines = append(lines, line(file))
	}
	return strings.Join(lines, "\n")
}

func (p *program) Expect() { child.Warm() }

func (p *program) Prepare(call route.Call) (route.Job, error) {
	launch, err := p.launchOf(p.act, call)
	if err != nil {
		return nil, err
	}
	return task.Prepare(call, p.timeout, launch)
}

func (p *program) CanReconcile() bool { return p.reconcile != nil }

func (p *program) Reconcile(ctx context.Context, call route.Call) (route.Result, error) {
	launch, err := p.launchOf(p.reconcile, call)
	if err != nil {
		return route.Result{}, err
	}
	result, err := task.Run(ctx, call, p.timeout, launch)
	if err != nil {
		return route.Result{}, err
	}
	// Programs exit 1 or 2 when they crash, which must not read as "not paid".
	const notDone = 10
	switch result.ExitCode {
	case 0:
		result.Reason = "the route's reconcile command found that the act took effect"
	case notDone:
		result.Outcome = outcome.Failed
		result.Reason = "the route's reconcile command found that the act did not take effect"
	default:
		result.Outcome = outcome.Unknown
		result.Reason = "the route's reconcile command could not tell: " + result.Reason
	}
	return result, nil
}

// variables returns an act's values by placeholder, and its whole environment.
func (p *program) variables(call route.Call) (values, env map[string]string) {
	values = map[string]string{route.IdempotencyKeyName: call.IdempotencyKey}
	env = maps.Clone(p.env)
	env["PULSE_QR_IDEMPOTENCY_KEY"] = call.IdempotencyKey
	if call.Form.HasAmount() {
		env["PULSE_QR_AMOUNT"] = call.Form.Decimal(call.Act.Amount)
		env["PULSE_QR_AMOUNT_MINOR"] = strconv.FormatInt(call.Act.Amount, 10)
		env["PULSE_QR_CURRENCY"] = call.Form.Currency
	}
	for _, v := range call.Act.Values {
		name, text := fieldPrefix+strings.ToUpper(v.Field.Name), v.Text
		if v.Field.Type == payload.File && text != "" {
			env[name+"_SHA256"] = forEachFile(v, func(f payload.FileInfo) string { return fmt.Sprintf("%x", f.SHA256) })
			text = strings.Join(call.Files.Paths(v.Field.Name), "\n")
		}
		values[v.Field.Name], env[name] = text, text
	}
	maps.Copy(env, call.Secrets)
	return values, env
}
