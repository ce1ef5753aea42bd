// Package migration is the kind of route that runs an SQL script in one transaction, on PostgreSQL
// or SQLite. The same transaction notes the act in a ledger table, which is how it is reconciled.
package migration

import (
	"cmp"
	"errors"
	"net/url"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/pulse-qr/pulse-qr/internal/act/payload"
	"github.com/pulse-qr/pulse-qr/internal/workstation/route"
	"github.com/pulse-qr/pulse-qr/internal/workstation/route/provider"
)

// Format reads the route files that have an [sql] table.
var Format = route.Format{Key: "sql", New: func() route.Settings { return &settings{} }}

type settings struct {
	route.Common
	SQL table
}

type table struct {
	provider.TLSSettings

	URL, Password string
	Script        string // a field's name
	Ledger        string
}

var tableName = regexp.MustCompile(`^([A-Za-z_]\w*\.)?[A-Za-z_]\w*$`)

func (s *settings) Build(file *route.File) (_ route.Kind, err error) {
	t := s.SQL
	m := &migration{secret: t.Password, timeout: file.Timeout}
	m.target, err = parseTarget(strings.TrimSpace(t.URL), file.Dir, t.TLSSettings != provider.TLSSettings{})
	if err != nil {
		return nil, file.At("sql.url", err)
	}
	schema := "public"
	if m.target.File != "" {
		schema = "main"
	}
	// With its schema, so that no script can lead the name to another table.
	m.target.Ledger = cmp.Or(t.Ledger, "pulse_qr_acts")
	if !tableName.MatchString(m.target.Ledger) {
		return nil, file.At("sql.ledger", errors.New(`ledger must name a table, such as "app.pulse_qr_acts"`))
	} else if !strings.Contains(m.target.Ledger, ".") {
		m.target.Ledger = schema + "." + m.target.Ledger
	}

	m.field, _ = file.Form.Field(strings.Trim(t.Script, "{}"))
	isOtherFile := func(f payload.Field) bool { return f.Type == payload.File && f.Name != m.field.Name }
	if m.field.Type != payload.File && m.field.Type != payload.Multiline || m.field.Optional || m.field.Multiple ||
		len(s.Line) > 0 || slices.ContainsFunc(file.Form.Fields, isOtherFile) {
		return nil, file.At("sql.script", errors.New("script must name a file or multiline field "+
			"that is not optional, in a route with no other file and no batch"))
	}
	if t.Password != "" {
		if err := file.NeedSecret(t.Password); err != nil {
			return nil, file.At("sql.password", err)
		}
	}
	m.target.TLS, err = t.Load(file, "sql")
	return m, cmp.Or(err, file.DigestSettings(t))
}

// target is a database: an SQLite file, or else one on a PostgreSQL server.
type target struct {
	File string

	Host, Database string
	Port           uint16
	User, Password string
	UsesTLS        bool
	TLS            provider.TLS

	Ledger string
}

func parseTarget(address, dir string, hasTLSSettings bool) (target, error) {
	if path, ok := strings.CutPrefix(address, "sqlite:"); ok && path != "" {
		if !filepath.IsAbs(path) {
			path = filepath.Join(dir, path)
		}
		return target{File: filepath.Clean(path)}, nil
	}
	malformed := errors.New(`url must be "postgres://USER@HOST:5432/DATABASE" or "sqlite:PATH"`)
	parsed, err := url.Parse(address)
	if err != nil || parsed.Scheme != "postgres" && parsed.Scheme != "postgresql" {
		return target{}, malformed
	}
	port, err := strconv.ParseUint(cmp.Or(parsed.Port(), "5432"), 10, 16)
	t := target{
		Host: parsed.Hostname(), Port: uint16(port), User: parsed.User.Username(),
		Database: strings.TrimPrefix(parsed.Path, "/"),
	}
	options := parsed.Query()
	mode := options.Get("sslmode")
	options.Del("sslmode")
	t.UsesTLS = !provider.IsLoopback(t.Host) || hasTLSSettings || mode != "" && mode != "disable"
	switch _, hasPassword := parsed.User.Password(); {
	case hasPassword:
		return t, errors.New(`take the password out of the url: seal it as a secret, and name that in password = "..."`)
	case err != nil || t.Host == "" || t.User == "" || t.Database == "" || len(options) > 0:
		return t, malformed
	case mode == "disable" && t.UsesTLS:
		return t, errors.New("only a loopback address may go without TLS, and then without ca or client_cert")
	}
	return t, nil
}
