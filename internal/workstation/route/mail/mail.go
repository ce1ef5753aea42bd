package mail

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"
	"time"
	"unicode"

	"github.com/pulse-qr/pulse-qr/internal/act/document"
	"github.com/pulse-qr/pulse-qr/internal/act/payload"
	"github.com/pulse-qr/pulse-qr/internal/workstation/route"
	"github.com/pulse-qr/pulse-qr/internal/workstation/route/child"
	"github.com/pulse-qr/pulse-qr/internal/workstation/route/provider"
)

// compose makes an act's message. Each of the route's recipients gives one address at most.
func (s *sender) compose(call route.Call) (m message, err error) {
	values := provider.ValuesOf(call)
	addresses := func(templates []provider.Template) (list []string) {
		for _, template := range templates {
			if template.IsLeftOut(values) {
				continue
			}
			address := template.Expand(values, nil)
			if hasValue(template) {
				err = cmp.Or(err, s.allowed.check(address))
			}
			list = append(list, address)
		}
		return list
	}
	_, domain, _ := strings.Cut(s.from.Address, "@")
	m = message{
		ID: fmt.Sprintf("<%s@%s>", call.IdempotencyKey, domain), From: s.from.String(), Sender: s.from.Address,
		To: addresses(s.to), Cc: addresses(s.cc), Bcc: addresses(s.bcc),
		Subject: s.subject.Expand(values, nil), Body: s.body.Expand(values, nil),
	}
	for _, value := range call.Act.Values {
		paths := make([]string, len(value.Files)) // a rehearsal has no copies
		copy(paths, call.Files.Paths(value.Field.Name))
		for i, file := range value.Files {
			if strings.Contains(file.Name, "=?") {
				return m, errors.New("a mail program would show a name with =? in it as another: rename the file")
			}
			m.Attachments = append(m.Attachments, attachment{file.Name, paths[i]})
		}
	}
	switch {
	case err != nil:
	case len(m.recipients()) == 0:
		err = errors.New("the message has no recipient")
	case strings.ContainsFunc(m.Subject, unicode.IsControl):
		err = errors.New("the subject must be one line")
	}
	return m, err
}

// Describe shows all of the message that the fields and files alone do not.
func (s *sender) Describe(_ context.Context, call route.Call) (route.Description, error) {
	m, err := s.compose(call)
	if err != nil {
		return route.Description{}, err
	}
	var shown document.Bundle
	shown.Facts = []document.Fact{{Label: "From", Text: strings.TrimSpace(s.from.Name + " <" + m.Sender + ">")}}
	add := func(label, text string) {
		if len(text) > document.MaxCaption || strings.Contains(text, "\n") {
			shown.Documents = append(shown.Documents, document.Document{Title: label, Text: text})
		} else if text != "" {
			shown.Facts = append(shown.Facts, document.Fact{Label: label, Text: text})
		}
	}
	add("Goes to", strings.Join(m.recipients(), ", "))
	if !isOneField(s.subject) {
		add("Full subject", m.Subject)
	}
	if !isOneField(s.body) {
		add("Full text", m.Body)
	}
	return route.Description{Bundle: shown}, nil
}

func isOneField(t provider.Template) bool { return len(t) == 1 && hasValue(t) }

// Rehearse gives the conversation's side that the gate would send.
func (s *sender) Rehearse(act payload.Act) (string, error) {
	m, err := s.compose(route.Call{Form: s.form, Act: act, IdempotencyKey: "KEY"})
	if err != nil {
		return "", err
	}
	var out strings.Builder
	fmt.Fprintf(&out, "The gate would send to %s, over TLS:\n", s.server.address())
	if s.secret != "" {
		fmt.Fprintf(&out, "AUTH as %s with %s\n", s.server.User, provider.Blank)
	}
	fmt.Fprintf(&out, "MAIL FROM:<%s>\nRCPT TO:<%s>\nDATA\n", m.Sender, strings.Join(m.recipients(), ">\nRCPT TO:<"))
	err = m.write(&out, time.Now())
	return strings.NewReplacer("\r\n", "\n    ", "\n", "\n    ").Replace(strings.TrimSpace(out.String())), err
}

func (s *sender) Expect() { child.Warm() }

func (s *sender) Prepare(call route.Call) (route.Job, error) {
	m, err := s.compose(call)
	if err != nil {
		return nil, err
	}
	server := s.server
	server.Password = provider.ValuesOf(call).Secret(s.secret)
	server.TLS, err = server.TLS.WithKey(call.Secrets)
	if err != nil {
		return nil, err
	}
	return task.Prepare(call, s.timeout, order{server, m})
}
