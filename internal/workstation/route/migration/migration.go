package migration

import (
	"context"
	"errors"
	"fmt"
	"net"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/pulse-qr/pulse-qr/internal/act/document"
	"github.com/pulse-qr/pulse-qr/internal/act/payload"
	"github.com/pulse-qr/pulse-qr/internal/workstation/route"
	"github.com/pulse-qr/pulse-qr/internal/workstation/route/child"
	"github.com/pulse-qr/pulse-qr/internal/workstation/route/contents"
	"github.com/pulse-qr/pulse-qr/internal/workstation/route/provider"
)

// migration is where a route file runs scripts.
type migration struct {
	target  target // without its secrets
	secret  string // the password's name
	field   payload.Field
	timeout time.Duration
}

func (t target) String() string {
	if t.File != "" {
		return "SQLite, " + t.File
	}
	return fmt.Sprintf("PostgreSQL, %s on %s as %s", t.Database, net.JoinHostPort(t.Host, fmt.Sprint(t.Port)), t.User)
}

func (m *migration) valueIn(act payload.Act) payload.Value {
	return act.Values[slices.IndexFunc(act.Values, func(v payload.Value) bool { return v.Field.Name == m.field.Name })]
}

// script returns the very text that the owner reads.
func (m *migration) script(ctx context.Context, call route.Call) (string, error) {
	value := m.valueIn(call.Act)
	if m.field.Type != payload.File {
		return value.Text, nil
	}
	shown, err := new(contents.Reader).Describe(ctx, call.Files.Path(m.field.Name), value.File, document.MaxBytes)
	if err != nil {
		return "", err
	}
	if len(shown) != 1 || shown[0].NotShown != "" || strings.TrimSpace(shown[0].Text) == "" {
		return "", errors.New("the script must be text that the owner can read: UTF-8, not empty, and at most 4 MiB")
	}
	return shown[0].Text, nil
}

var (
	ownBegin  = regexp.MustCompile(`(?i)^((?:\s|--[^\r\n]*[\r\n])*)(?:BEGIN(?: TRANSACTION)?|START TRANSACTION)\s*;`)
	ownCommit = regexp.MustCompile(`(?i)(;\s*|\n[ \t]*)COMMIT(?: TRANSACTION)?\s*;?(?:\s|--[^\r\n]*)*$`)
)

// unwrap drops the BEGIN and COMMIT that people put around a whole script. The database refuses any others.
func unwrap(script string) string {
	if !ownBegin.MatchString(script) || !ownCommit.MatchString(script) {
		return script
	}
	return ownCommit.ReplaceAllString(ownBegin.ReplaceAllString(script, "$1"), "$1")
}

// Describe names the database. The script is a field or a file, and so is shown already.
func (m *migration) Describe(ctx context.Context, call route.Call) (route.Description, error) {
	_, err := m.script(ctx, call)
	facts := []document.Fact{{Label: "Database", Text: m.target.String()}}
	return route.Description{Bundle: document.Bundle{Facts: facts}}, err
}

// Rehearse gives the transaction.
func (m *migration) Rehearse(act payload.Act) (string, error) {
	value := m.valueIn(act)
	script := strings.TrimSpace(unwrap(value.Text))
	if m.field.Type == payload.File {
		script = "(the text of " + value.File.Name + ")"
	}
	where := m.target.String()
	if m.secret != "" {
		where += " with " + provider.Blank
	}
	if m.target.UsesTLS {
		where += ", over TLS"
	}
	lines := []string{
		"The gate would run on " + where + ":",
		m.target.createLedger() + ";", "BEGIN;", m.target.noteAct("KEY") + ";", script, "COMMIT;",
	}
	return strings.ReplaceAll(strings.Join(lines, "\n"), "\n", "\n    "), nil
}

func (m *migration) Expect() { child.Warm() }

func (m *migration) orderFor(call route.Call) (o order, err error) {
	o = order{Target: m.target, Key: call.IdempotencyKey, Timeout: m.timeout}
	o.Target.Password = provider.ValuesOf(call).Secret(m.secret)
	o.Target.TLS, err = o.Target.TLS.WithKey(call.Secrets)
	return o, err
}

func (m *migration) Prepare(call route.Call) (route.Job, error) {
	o, err := m.orderFor(call)
	if err != nil {
		return nil, err
	}
	script, err := m.script(context.Background(), call)
	if err != nil {
		return nil, err
	}
	o.Script = unwrap(script)
	return task.Prepare(call, m.timeout, o)
}

func (m *migration) CanReconcile() bool { return true }

func (m *migration) Reconcile(ctx context.Context, call route.Call) (route.Result, error) {
	o, err := m.orderFor(call)
	if err != nil {
		return route.Result{}, err
	}
	o.OnlyLook = true
	return task.Run(ctx, call, m.timeout, o)
}
