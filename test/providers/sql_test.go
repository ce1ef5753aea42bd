//go:build interop && linux

package providers

import (
	"bytes"
	"fmt"
	"io"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"sync/atomic"
	"testing"

	"github.com/pulse-qr/pulse-qr/internal/act/outcome"
	"github.com/pulse-qr/pulse-qr/internal/workstation/route/catalog"
	. "github.com/pulse-qr/pulse-qr/internal/workstation/route/routetest"
	"github.com/pulse-qr/pulse-qr/test/apps"
)

// startPostgres makes a cluster of its own, where the role app owns the database app.
func startPostgres(d desk) (address string, query func(string) string) {
	programs := slices.Max(Must(filepath.Glob("/usr/lib/postgresql/*/bin")))
	dir := Must(os.MkdirTemp("", "pg"))
	d.t.Cleanup(func() { os.RemoveAll(dir) })
	mustRun(d.t, "install", "-m", "600", d.Path("cert.pem"), d.Path("key.pem"), dir)
	become := []string{"env", "-C", dir, "LC_ALL=C"}
	if os.Geteuid() == 0 { // PostgreSQL does not run as root
		mustRun(d.t, "chown", "-R", "postgres", dir)
		become = append(become, "setpriv", "--reuid=postgres", "--regid=postgres", "--clear-groups")
	}
	mustRun(d.t, append(become, programs+"/initdb", "-D", "data", "-U", "admin", "-E", "UTF8", "--no-sync",
		"--auth-local=trust", "--auth-host=scram-sha-256")...)
	free := Must(net.Listen("tcp", "127.0.0.1:0"))
	free.Close()
	_, port, _ := net.SplitHostPort(free.Addr().String())
	server := apps.Start(d.t, exec.Command(become[0], append(become[1:], programs+"/postgres", "-D", "data",
		"-h", "127.0.0.1", "-p", port, "-k", dir, "-F",
		"--ssl=on", "--ssl_cert_file=../cert.pem", "--ssl_key_file=../key.pem")...))
	d.t.Cleanup(server.Quit)
	server.Says("ready to accept connections")
	psql := func(database, statement string) string {
		return mustRun(d.t, programs+"/psql", "-XAt", "-h", dir, "-p", port, "-U", "admin", database, "-c", statement)
	}
	psql("postgres", "CREATE ROLE app LOGIN PASSWORD '"+Token+"'")
	psql("postgres", "CREATE DATABASE app OWNER app")
	return free.Addr().String(), func(statement string) string { return psql("app", statement) }
}

// relay passes connections on, and hangs up on the client at a COMMIT.
type relay struct {
	net.Listener
	// delay holds the COMMIT back until it says whether to deliver it.
	delay atomic.Pointer[chan bool]
}

func startRelay(t *testing.T, target string) *relay {
	r := &relay{Listener: Must(net.Listen("tcp", "127.0.0.1:0"))}
	t.Cleanup(func() { r.Close() })
	go func() {
		for client, err := r.Accept(); err == nil; client, err = r.Accept() {
			go r.pass(client, Must(net.Dial("tcp", target)))
		}
	}()
	return r
}

func (r *relay) pass(client, server net.Conn) {
	defer server.Close()
	go func() { _, _ = io.Copy(client, server) }()
	buffer := make([]byte, 1<<16)
	for n, err := client.Read(buffer); err == nil; n, err = client.Read(buffer) {
		if bytes.HasSuffix(buffer[:n], []byte("COMMIT\x00")) {
			client.Close()
			if !<-*r.delay.Load() {
				return
			}
		}
		_, _ = server.Write(buffer[:n])
	}
}

func TestMigrations(t *testing.T) {
	d := newDesk(t)
	address, query := startPostgres(d)
	lossy := startRelay(t, address)
	d.fromTemplate("migrate", "migration", "db.example.org:5432", address, "DATABASE_PASSWORD", "TOKEN")
	d.fromTemplate("lossy", "migration", "db.example.org:5432", lossy.Addr().String(),
		"DATABASE_PASSWORD", "TOKEN", "# ca", "#")
	d.fromTemplate("local", "migration-sqlite", "/var/lib/app/app.db", d.Path("app.db"))
	d.setSecret("TOKEN")
	d.Ticket()

	d.Write("app.db", "")
	d.Write("1.sql", "\uFEFFBEGIN;\r\nCREATE TABLE t (a text UNIQUE DEFERRABLE INITIALLY DEFERRED);\r\n"+
		"INSERT INTO t VALUES ('é');\r\nCOMMIT;\r\n")
	d.Write("lite.sql", "CREATE TABLE lite (a)")
	expect(t, d.Must("route", "check", "migrate", "script=1.sql"), "[secret]", "over TLS", "BEGIN;")
	d.approved("VALUES ('é')", 0, "migrate", "script=1.sql")
	d.approved("TABLE lite", 0, "local", "script=lite.sql", "--id", "lite")
	d.Must("reconcile", "lite")

	for id, isDelivered := range map[string]bool{"late": true, "lost": false} {
		verdict := make(chan bool, 1)
		lossy.delay.Store(&verdict)
		d.Write(id+".sql", "INSERT INTO t VALUES ('"+id+"')")
		d.approved("('"+id, exitUnknown, "lossy", "script="+id+".sql", "--id", id)
		if isDelivered {
			expect(t, d.Start("reconcile", id).Exits(exitUnknown), "may still be open")
		}
		verdict <- isDelivered
		d.Start("reconcile", id).Exits(map[bool]int{true: 0, false: exitFailed}[isDelivered])
	}

	r := Must(catalog.LoadFile(d.Path("workstation", "routes", "migrate.toml")))
	run := func(script string, want outcome.Outcome, reason string) {
		t.Helper()
		in := InputWithFile(t, r, "script", "a.sql", script)
		in.IdempotencyKey = fmt.Sprintf("%x", script)
		got := Run(t, r, in)
		expect(t, got.Reason, reason)
		if got.Outcome != want {
			t.Errorf("%s: %s, %s", script, got.Outcome, got.Reason)
		}
	}
	for rest, reason := range map[string]string{
		"\nnonsense":                 "line 2",
		"COMMIT; SELECT 1/0":         "cannot begin, end",
		"/**/eNd":                    "cannot begin, end",
		"ROLLBACK AND CHAIN":         "cannot begin, end",
		"PREPARE TRANSACTION 'x'":    "cannot begin, end",
		"DO $$BEGIN COMMIT; END$$":   "invalid transaction termination",
		"COPY t FROM STDIN":          "COPY",
		"INSERT INTO t VALUES ('x')": "refused COMMIT",
		"DELETE FROM pulse_qr_acts":  "leave the ledger",

		"CREATE PROCEDURE p() LANGUAGE plpgsql AS 'BEGIN COMMIT; END'; CALL p()": "invalid transaction termination",
	} {
		run("INSERT INTO t VALUES ('x'); "+rest, outcome.Failed, reason)
	}
	run("CREATE FUNCTION f() RETURNS text LANGUAGE plpgsql AS $$BEGIN RETURN 'COMMIT;'; END$$;\n"+
		"SELECT f(); SELECT * INTO copy FROM t -- no line break", outcome.Allow, "")
	run("SELECT pg_catalog.set_config('search_path', '', false); CREATE TABLE public.dumped ();", outcome.Allow, "")
	if rows := query("SELECT string_agg(a, ' ' ORDER BY a) FROM t"); rows != "late é" {
		t.Errorf("the table holds %q", rows)
	}
}
