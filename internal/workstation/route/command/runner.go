package command

import (
	"cmp"
	"context"
	"encoding/pem"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"time"

	"golang.org/x/crypto/ssh"

	"github.com/pulse-qr/pulse-qr/internal/act/document"
	"github.com/pulse-qr/pulse-qr/internal/act/payload"
	"github.com/pulse-qr/pulse-qr/internal/workstation/route"
	"github.com/pulse-qr/pulse-qr/internal/workstation/route/child"
	"github.com/pulse-qr/pulse-qr/internal/workstation/route/sshclient"
)

// runner is the gate's side of a route.
type runner struct {
	table
	address  string   // host:port, or empty for this machine
	exported []string // the secrets that a command gets
	timeout  time.Duration
}

func wordsOf(act payload.Act) []string { return act.Values[0].Words }

func (r *runner) Expect() { child.Warm() }

// check refuses what could not run, before the owner is asked and again after.
func (r *runner) check(words []string) (local account, err error) {
	switch {
	case len(r.Programs) > 0 && !slices.Contains(r.Programs, words[0]):
		err = fmt.Errorf("this route does not run %s, but only: %s",
			payload.Quote(words[0]), strings.Join(r.Programs, ", "))
	case r.address == "":
		local, err = findAccount(r.User)
	case r.HostKey == "":
		err = errNoHostKey
	}
	return local, err
}

func (r *runner) place() string {
	return fmt.Sprintf("%s on %s", r.User, cmp.Or(r.Host, "the workstation"))
}

func (r *runner) Describe(_ context.Context, call route.Call) (route.Description, error) {
	words := wordsOf(call.Act)
	if _, err := r.check(words); err != nil {
		return route.Description{}, err
	}
	bundle := document.Bundle{Lead: fmt.Sprintf("As %s: %s", r.place(), headline(words))}
	if r.User == "root" {
		bundle.Facts = append(bundle.Facts, document.Fact{Alarm: true, Text: "It runs as root."})
	}
	if r.Dir != "" {
		bundle.Facts = append(bundle.Facts, document.Fact{Label: "In the folder", Text: r.Dir})
	}
	if len(r.exported) > 0 {
		bundle.Facts = append(bundle.Facts, document.Fact{Label: "Can read", Text: strings.Join(r.exported, ", ")})
	}
	return route.Description{Bundle: bundle}, nil
}

var plainWord = regexp.MustCompile(`^[\w@%+=:,./-]+$`)

// headline is the command's first words, while they are short and need no quotes. The fields have them all.
func headline(words []string) string {
	const longest = 60
	var text string
	for i, word := range words {
		switch {
		case plainWord.MatchString(word) && len(text)+len(word) <= longest:
			text += word + " "
		case i == 0:
			return "the command below"
		default:
			return fmt.Sprintf("%s… (%d more below)", text, len(words)-i)
		}
	}
	return strings.TrimSpace(text)
}

func (r *runner) Rehearse(act payload.Act) (string, error) {
	_, err := r.check(wordsOf(act))
	return fmt.Sprintf("The gate would run, as %s:\n    %q", r.place(), wordsOf(act)), err
}

func (r *runner) Prepare(call route.Call) (route.Job, error) {
	local, err := r.check(wordsOf(call.Act))
	if err != nil {
		return nil, err
	}
	s := script{Words: wordsOf(call.Act), Dir: r.Dir, Env: map[string]string{}}
	for _, name := range r.exported {
		s.Env[name] = call.Secrets[name]
	}
	if r.address == "" {
		return localTask.Prepare(call, r.timeout, localSetup{local, s})
	}
	login := sshclient.Login{User: r.User, Address: r.address, HostKeys: r.HostKey, PrivateKey: call.Secrets[r.Key]}
	if r.Key == "" {
		block, err := ssh.MarshalPrivateKey(call.LoginKey, "")
		if err != nil {
			return nil, err
		}
		login.PrivateKey = string(pem.EncodeToMemory(block))
	}
	return remoteTask.Prepare(call, r.timeout, remoteSetup{login, s})
}
