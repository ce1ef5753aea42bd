package migration

import (
	"context"
	"errors"
	"fmt"
	"net"
	"strings"
	"time"

	"github.com/jackc/pgx/v5/pgconn"

	"github.com/pulse-qr/pulse-qr/internal/workstation/route/provider"
)

type postgres struct {
	conn    *pgconn.PgConn
	timeout time.Duration
}

func openPostgres(ctx context.Context, t target, timeout time.Duration) (database, error) {
	config, err := pgconn.ParseConfig("sslmode=disable")
	if err != nil {
		return nil, err
	}
	config.Host, config.Port, config.Fallbacks = t.Host, t.Port, nil
	config.User, config.Password, config.Database = t.User, t.Password, t.Database
	config.RuntimeParams = map[string]string{"application_name": "pulse-qr", "client_encoding": "UTF8"}
	config.LookupFunc = func(_ context.Context, host string) ([]string, error) { return []string{host}, nil }
	config.DialFunc = func(ctx context.Context, _, address string) (net.Conn, error) {
		return provider.Dial(ctx, address)
	}
	if t.UsesTLS {
		config.TLSConfig, err = t.TLS.Config(t.Host)
		if err != nil {
			return nil, err
		}
	}
	conn, err := pgconn.ConnectConfig(ctx, config)
	return &postgres{conn, timeout}, err
}

func (p *postgres) query(ctx context.Context, statement string) (string, error) {
	results, err := p.conn.Exec(ctx, statement).ReadAll()
	if err != nil || len(results[0].Rows) == 0 {
		return "", err
	}
	return string(results[0].Rows[0][0]), nil
}

// begin takes a lock that nothing but the transaction's end releases. Its timeouts
// have the server end a transaction whose connection has silently gone.
func (p *postgres) begin(ctx context.Context) error {
	const lock = 0x70756c73652d7172 // "pulse-qr"
	_, err := p.query(ctx, fmt.Sprintf("BEGIN ISOLATION LEVEL READ COMMITTED; SET LOCAL statement_timeout = %d; "+
		"SET LOCAL idle_in_transaction_session_timeout = %[1]d; SELECT pg_advisory_xact_lock(%d)",
		max(p.timeout.Milliseconds(), 1), int64(lock)))
	return err
}

// confine hands the script over as a value, to run inside a function. There the server
// itself refuses whatever would end the transaction, however that is spelt.
func (p *postgres) confine(ctx context.Context, script string) error {
	const store = "SELECT set_config('pulse_qr.script', $1, true) IS NULL"
	if _, err := p.conn.ExecParams(ctx, store, [][]byte{[]byte(script)}, nil, nil, nil).Close(); err != nil {
		return err
	}
	// EXECUTE would refuse a last statement that is SELECT INTO, and a script may have taken on another role.
	_, err := p.query(ctx, `DO $$BEGIN EXECUTE current_setting('pulse_qr.script') || E'\n;RESET ROLE'; END$$`)
	failure, isServers := errors.AsType[*pgconn.PgError](err)
	switch {
	case !isServers:
		return err
	case strings.Contains(failure.Message, "transaction commands"):
		return errOwnTransaction
	case failure.InternalPosition > 0 && strings.HasPrefix(failure.InternalQuery, script):
		letters := []rune(script)
		before := string(letters[:min(len(letters), int(failure.InternalPosition)-1)])
		return fmt.Errorf("line %d: %w", 1+strings.Count(before, "\n"), err)
	}
	return err
}

func (p *postgres) commit(ctx context.Context) error {
	results, err := p.conn.Exec(ctx, "COMMIT").ReadAll()
	// A FATAL, as at a shutdown, can come after the commit.
	if failure, ok := errors.AsType[*pgconn.PgError](err); ok && failure.SeverityUnlocalized == "ERROR" &&
		!strings.HasPrefix(failure.Code, connectionException) && failure.Code != completionUnknown {
		return refusedCommit{err}
	}
	if err == nil && results[0].CommandTag.String() != "COMMIT" {
		return refusedCommit{errors.New("it answered " + results[0].CommandTag.String())}
	}
	return err
}

// The SQLSTATE class and code by which a pooler or a distributed server says that it does not know either.
const connectionException, completionUnknown = "08", "40003"

func (p *postgres) close() {
	ctx, cancel := context.WithTimeout(context.Background(), time.Second)
	defer cancel()
	_ = p.conn.Close(ctx)
	select {
	case <-p.conn.CleanupDone(): // which cancels a statement that still runs
	case <-ctx.Done():
	}
}
