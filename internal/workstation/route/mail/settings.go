// Package mail is the kind of route that sends one message through an SMTP server, over TLS.
package mail

import (
	"cmp"
	"errors"
	"fmt"
	netmail "net/mail"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/pulse-qr/pulse-qr/internal/act/payload"
	"github.com/pulse-qr/pulse-qr/internal/workstation/route"
	"github.com/pulse-qr/pulse-qr/internal/workstation/route/provider"
)

// Format reads the route files that have an [smtp] table.
var Format = route.Format{Key: "smtp", New: func() route.Settings { return &settings{} }}

type settings struct {
	route.Common
	SMTP table
}

type table struct {
	provider.TLSSettings

	URL, User, Password string
	From                string
	To, Cc, Bcc         []string
	Allow               []string
	Subject, Body       string
}

// sender is what a route file sends, and through which server.
type sender struct {
	form    payload.Form
	server  server // without its secrets
	secret  string // the password's name
	timeout time.Duration

	from          *netmail.Address
	to, cc, bcc   []provider.Template
	allowed       allowList
	subject, body provider.Template
}

func (s *settings) Build(file *route.File) (route.Kind, error) {
	t, m := s.SMTP, &sender{form: *file.Form, secret: s.SMTP.Password, timeout: file.Timeout}
	var mistake error
	check := func(key string, err error) {
		if mistake == nil && err != nil {
			mistake = file.At(key, err)
		}
	}
	template := func(key, text string) provider.Template {
		parsed, err := provider.ParseTemplate(file, text)
		if slices.ContainsFunc(parsed, func(p provider.Piece) bool { return p.Secret != "" }) {
			err = errors.New("a secret cannot stand in a message, as the owner reads all of it")
		}
		check("smtp."+key, err)
		return parsed
	}
	recipients := func(key string, texts []string) (templates []provider.Template) {
		for i, text := range texts {
			key := fmt.Sprint(key, ".", i)
			parsed := template(key, strings.TrimSpace(text))
			if !hasValue(parsed) {
				check("smtp."+key, checkAddress(strings.TrimSpace(text)))
			}
			templates = append(templates, parsed)
		}
		return templates
	}

	var err error
	m.server, err = parseServer(t.URL)
	check("smtp.url", err)
	m.from, err = netmail.ParseAddress(t.From)
	if err != nil || checkAddress(m.from.Address) != nil {
		check("smtp.from", errors.New(`from must be one fixed address, such as "Robot <robot@example.org>"`))
		return nil, mistake
	}
	if t.Password != "" {
		m.server.User = cmp.Or(t.User, m.from.Address)
		check("smtp.password", file.NeedSecret(t.Password))
	} else if t.User != "" {
		check("smtp.user", errors.New(`a user needs password = "...", the name of a secret`))
	}
	m.to, m.cc, m.bcc = recipients("to", t.To), recipients("cc", t.Cc), recipients("bcc", t.Bcc)
	m.subject, m.body = template("subject", t.Subject), template("body", t.Body)
	m.allowed, err = parseAllowList(t.Allow)
	check("smtp.allow", err)
	if len(t.To) == 0 {
		check("smtp", errors.New(`[smtp] needs its recipients, such as to = ["{to}"]`))
	}
	if len(s.Line) > 0 {
		check("line.0", errors.New("an [smtp] route sends one message, so it takes no batch"))
	}
	if mistake != nil {
		return nil, mistake
	}
	m.server.TLS, err = t.Load(file, "smtp")
	return m, cmp.Or(err, file.DigestSettings(t))
}

// hasValue reports whether any of a text differs from act to act.
func hasValue(t provider.Template) bool {
	return slices.ContainsFunc(t, func(p provider.Piece) bool { return p.Literal == "" })
}

func parseServer(address string) (server, error) {
	parsed, err := url.Parse(strings.TrimSpace(address))
	if err != nil || parsed.Scheme != "smtp" && parsed.Scheme != "smtps" || parsed.Hostname() == "" ||
		parsed.User != nil || strings.Trim(parsed.Path, "/") != "" || parsed.RawQuery != "" {
		return server{}, errors.New(`url must be "smtps://HOST:465" for TLS, or "smtp://HOST:587" for STARTTLS, ` +
			"with no user or password in it")
	}
	s := server{Host: parsed.Hostname(), Port: cmp.Or(parsed.Port(), "465"), StartTLS: parsed.Scheme == "smtp"}
	if s.StartTLS {
		s.Port = cmp.Or(parsed.Port(), "587")
	}
	return s, nil
}
