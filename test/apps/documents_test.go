package apps_test

import (
	"database/sql"
	"regexp"
	"strings"
	"testing"

	"github.com/pulse-qr/pulse-qr/client"
	"github.com/pulse-qr/pulse-qr/internal/storage/statedir"
	"github.com/pulse-qr/pulse-qr/test/apps"
)

func TestTheOwnerReadsFilesAndAPreviewAndTheLogKeepsThem(t *testing.T) {
	t.Parallel()
	d := apps.Ready(t, bin)
	d.WriteRoute("migrate", `title = "Migrate"
program = "sh"
args = ["-c", 'printf "[%s]" "$FIELD_NOTE"; cat "$@" | wc -l', "sh", "{files}"]
preview = ["sh", "-c", 'echo "plan: $((4000 + 321)) rows"; ! grep -q DROP "$@"', "sh", "{files}"]
field = [{ name = "files", type = "file", multiple = true }, { name = "note", type = "multiline" }]
`)
	d.Must("same-user", "allow")
	d.Ticket("local", "migrate")
	d.Write("one.sql", "DELETE FROM users;\x1b[2K\n")
	d.Write("blob", "\x00\x01\n")
	d.Write("drop.sql", "DROP TABLE users;\n")
	d.Write("note", " as is\r\n\n")

	request := d.Start("request", "migrate", "files=one.sql", "--from-file", "note=note", "files=blob")
	d.Answer("DELETE FROM users;", "approve")
	expect(t, request.Exits(0), "[ as is\r\n\n]2")
	expect(t, d.Phone.Output(), "plan: 4321 rows", "blob", "it is not text", `\u{1B}[2K`)
	failed := d.Start("request", "migrate", "files=drop.sql", "note=x", "--json").Exits(client.Refused.ExitCode())
	expect(t, failed, "preview failed")
	for _, told := range []string{request.Output(), failed, d.Must("log"), d.Must("log", "export")} {
		if strings.Contains(told, "4321 rows") || strings.Contains(told, "DELETE FROM") {
			t.Errorf("a document left the vault: %s", told)
		}
	}
	expect(t, d.Must("log", "documents"), "plan: 4321 rows", "exit status 1")
	entry := regexp.MustCompile(`(\d+)  \S+ \S+  ALLOW`).FindStringSubmatch(d.Must("log"))[1]
	expect(t, d.Must("log", "documents", entry), "| DELETE FROM users;", "NOT SHOWN: blob (3 bytes)")

	export, advice, _ := strings.Cut(d.Must("log", "export", "--documents"), "Check it")
	executor := regexp.MustCompile(`[0-9a-f]{64}`).FindString(advice)
	d.Write("whole", export)
	d.Write("altered", strings.Replace(export, "DELETE FROM users", "DELETE FROM temps", 1))
	d.Must("log", "verify", "whole", "--executor", executor)
	expect(t, d.Start("log", "verify", "altered", "--executor", executor).Exits(1), "its documents are not")

	d.Must("backup", "copy")
	d.Agent.Quit()
	db, err := sql.Open("sqlite", d.Path("workstation", statedir.Database))
	if err != nil {
		t.Fatal(err)
	}
	_, err = db.Exec("UPDATE documents SET value = zeroblob(99) WHERE key LIKE '%/texts'")
	if db.Close() != nil || err != nil {
		t.Fatal(err)
	}
	expect(t, d.Start("log", "verify").Exits(1), "entry "+entry, "documents are damaged")
	expect(t, d.Start("backup", "second").Exits(1), "documents are damaged")
	d.Must("restore", "copy")
	expect(t, d.Must("log", "verify"), "stored documents of 2 entries")
	expect(t, d.Must("log", "documents", entry), "| DELETE FROM users;")
}
