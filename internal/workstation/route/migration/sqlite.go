//go:build !js

package migration

import (
	"cmp"
	"context"
	"database/sql"
	"errors"
	"fmt"
	"net/url"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"modernc.org/sqlite"
	codes "modernc.org/sqlite/lib"
)

type sqliteFile struct {
	pool *sql.DB
	conn *sql.Conn
}

// openSQLite makes no file, since a mistyped path must not look like a migration that worked.
func openSQLite(ctx context.Context, t target, timeout time.Duration) (database, error) {
	const longestWait = 5 * time.Second // for another program's lock
	name := url.URL{Scheme: "file", Path: "/" + strings.TrimPrefix(filepath.ToSlash(t.File), "/")}
	wait := min(timeout, longestWait).Milliseconds()
	name.RawQuery = fmt.Sprintf("mode=rw&_defensive=1&_pragma=busy_timeout(%d)", wait)
	pool, err := sql.Open("sqlite", name.String())
	if err != nil {
		return nil, err
	}
	conn, err := pool.Conn(ctx)
	return &sqliteFile{pool, conn}, err
}

func (s *sqliteFile) query(ctx context.Context, statement string) (string, error) {
	var value sql.NullString
	err := s.conn.QueryRowContext(ctx, statement).Scan(&value)
	if errors.Is(err, sql.ErrNoRows) {
		return "", nil
	}
	return value.String, err
}

func (s *sqliteFile) begin(ctx context.Context) error {
	_, err := s.conn.ExecContext(ctx, "BEGIN IMMEDIATE")
	return err
}

// safePragmas take effect within a transaction, or only check. Others are ignored there, or outlast a rollback.
var safePragmas = []string{
	"user_version", "application_id", "defer_foreign_keys", "legacy_alter_table",
	"foreign_key_check", "integrity_check", "quick_check", "table_info", "table_xinfo", "optimize",
}

// confine has SQLite's authorizer refuse whatever would end the transaction or reach another file.
func (s *sqliteFile) confine(ctx context.Context, script string) error {
	var refused error
	err := s.authorize(func(action sqlite.AuthorizerActionCode, name, value, _, _ string) sqlite.AuthorizerReturnCode {
		name = strings.ToLower(name)
		switch {
		case action == sqlite.AuthTransaction:
			refused = errOwnTransaction
		case action == sqlite.AuthAttach:
			refused = errors.New("the script cannot attach another database")
		case action != sqlite.AuthPragma || slices.Contains(safePragmas, name):
		case name == "foreign_keys" && slices.Contains([]string{"off", "0", "false"}, strings.ToLower(value)):
		case name == "foreign_keys":
			refused = errors.New("foreign keys are off, and PRAGMA foreign_keys does nothing in a transaction")
		default:
			refused = fmt.Errorf("PRAGMA %s cannot be part of a transaction", name)
		}
		if refused != nil {
			return sqlite.AuthorizerDeny
		}
		return sqlite.AuthorizerOK
	})
	if err == nil {
		_, err = s.conn.ExecContext(ctx, script)
	}
	return cmp.Or(refused, err, s.authorize(nil))
}

func (s *sqliteFile) authorize(judge sqlite.AuthorizerFn) error {
	return s.conn.Raw(func(conn any) error { return conn.(sqlite.AuthorizerRegisterer).RegisterAuthorizer(judge) })
}

func (s *sqliteFile) commit(ctx context.Context) error {
	_, err := s.conn.ExecContext(ctx, "COMMIT")
	const primary = 0xff
	if failure, ok := errors.AsType[*sqlite.Error](err); ok &&
		slices.Contains([]int{codes.SQLITE_BUSY, codes.SQLITE_CONSTRAINT}, failure.Code()&primary) {
		return refusedCommit{err}
	}
	return err
}

func (s *sqliteFile) close() {
	s.conn.Close()
	s.pool.Close()
}
