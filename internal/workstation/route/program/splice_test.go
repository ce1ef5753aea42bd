//go:build unix

package program_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/pulse-qr/pulse-qr/internal/act/payload"
	"github.com/pulse-qr/pulse-qr/internal/workstation/route"
	"github.com/pulse-qr/pulse-qr/internal/workstation/route/catalog"
	. "github.com/pulse-qr/pulse-qr/internal/workstation/route/routetest"
)

func withArgs(t *testing.T, args string) (*route.Route, error) {
	return catalog.LoadFile(Write(t, t.TempDir(), "r.toml", "program = 'echo'\nargs = ["+args+`]
secrets = ['TOKEN']
field = [{name = 'to'}, {name = 'n', type = 'integer', optional = true},
	{name = 'id', pattern = '[A-Z0-9-]+', optional = true}, {name = 'any', pattern = '.+', optional = true}]`))
}

func TestFreeTextIsNotSpliced(t *testing.T) {
	for args, want := range map[string]string{
		`'-d', '{"amount":"{n}","to":"{to}"}'`: "{to:json}", `'--data={"to": "Dear {any}"}'`: "{any:json}",
		`'["{to}"]'`: "{to:json}", `'--json', '[{to}]'`: "{to:json}", `'to:={to}'`: "{to:json}",
		`'{"to":"{to:json}"}'`: "its own quotes", `'{"to":{to:url}}'`: "{to:json}",
		`'https://h/pay?n=1&to={to}'`: "{to:url}", `'https://h/pay/{to}'`: "{to:url}", `'h/pay?to={to}'`: "{to:url}",
		`'-d', 'to={to}'`: "form body", `'-dto={to}'`: "form body", `'--data=to={to}'`: "form body",
		`'to={to}&n=1'`: "form body", `'-d', 'p={"to":{to:json}}'`: "form body", `'-F', 'to={to}'`: "--form-string",

		`'-d', '{"n":{n},"id":"{id}","to":{to:json}}'`: "", `'https://h/{id}?to={to:url}'`: "",
		`'--data-urlencode', 'to={to}'`: "", `'-d', '{to}'`: "", `'--to={to}', 'to={to}', '[{id}] {to}?'`: "",
		`'Paid "{to}", see https://h/ for {to}'`: "", `'-d', '{"url":"https://h/?a=1","to":{to:json}}'`: "",
	} {
		_, err := withArgs(t, args)
		if (err == nil) != (want == "") || err != nil && !strings.Contains(err.Error(), want) {
			t.Errorf("%s: want %q, got %v", args, want, err)
		}
	}
}

func TestEncodedValues(t *testing.T) {
	r := Must(withArgs(t, `'{"to":{to:json}}', 'https://h/{to:url}', '{{to:url}}'`))
	got := Run(t, r, InputFor(r, payload.Arg{Name: "to", Value: `A","n":"9 +/`}))
	want := `{"to":"A\",\"n\":\"9 +/"} https://h/A%22%2C%22n%22%3A%229%20%2B%2F {to:url}`
	if string(got.Output) != want+"\n" {
		t.Errorf("got %s", got.Output)
	}
	if _, err := r.Prepare(InputFor(r, payload.Arg{Name: "to", Value: ".."})); err == nil {
		t.Error("a value left its URL's path")
	}
}

func TestASecretThatNothingFillsInIsFlagged(t *testing.T) {
	for args, want := range map[string]int{
		`'Bearer $TOKEN', '${TOKEN}', '--key={TOKEN}', '$FIELD_TO'`: 4,
		`'$5', '{{TOKEN}}', 'sh', '-c', 'echo $TOKEN'`:              0,
	} {
		if got := Must(withArgs(t, args)).Warnings; len(got) != want {
			t.Errorf("%s: got %v", args, got)
		}
	}
}

func TestEveryFolderAndHopIsChecked(t *testing.T) {
	dir := t.TempDir()
	open, closed := filepath.Join(dir, "open"), filepath.Join(dir, "closed")
	Write(t, dir, "run", "#!/usr/bin/env sh\n")
	for _, err := range []error{
		os.Mkdir(open, 0o700), os.Chmod(open, 0o777|os.ModeSticky), os.Mkdir(closed, 0o700),
		os.Mkdir(open+"er", 0o700), os.Chmod(open+"er", 0o777),
		os.Symlink("../run", open+"er/hop"), os.Symlink("opener/hop", filepath.Join(dir, "link")),
	} {
		Must(0, err)
	}
	for _, text := range []string{
		"program = './link'",
		"program = './run'\nenv = {PATH = 'open:/usr/bin:/bin'}",
		"program = './run'\nenv = {PATH = '/usr/bin:/bin:open/missing'}",
		"program = 'env'\nargs = ['PATH=opener:/bin', './run']",
	} {
		_, err := catalog.LoadFile(Write(t, dir, "r.toml", text))
		if err == nil || !strings.Contains(err.Error(), "another user can change "+open) {
			t.Errorf("%q: got %v", text, err)
		}
	}

	r := Must(catalog.LoadFile(Write(t, dir, "r.toml", "program = './run'\nenv = {PATH = 'closed:/usr/bin:/bin'}")))
	job := Must(r.Prepare(InputFor(r)))
	defer job.Close()
	shadow := Write(t, closed, "sh", "#!/bin/sh\n")
	if err := job.Dispatch(); err == nil || !strings.Contains(err.Error(), shadow) {
		t.Errorf("got %v", err)
	}
}
