package sqlstore

import (
	"bytes"
	"database/sql"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/pulse-qr/pulse-qr/internal/storage/vault"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func oldReply(i int) string { return `{"output":"` + strings.Repeat("PRIVATE", 1+i*7) + `"}` }

// oldDatabase has 200 replies in the clear, and a deleted one in its free pages.
func oldDatabase(t *testing.T) string {
	path := filepath.Join(t.TempDir(), "state.db")
	handle := must(sql.Open("sqlite", path))
	defer handle.Close()
	must(handle.Exec("PRAGMA journal_mode = WAL; PRAGMA synchronous = OFF; PRAGMA user_version = 1;" + format1))
	for i := range 201 {
		must(handle.Exec("INSERT INTO requests VALUES (?, ?, ?)", fmt.Sprint(i), []byte(oldReply(i)), i+1))
	}
	must(handle.Exec("DELETE FROM requests WHERE key = '200'"))
	return path
}

func TestAMigrationThatFailsLeavesFormat1Whole(t *testing.T) {
	path := oldDatabase(t)
	steps[1] += "; SELECT nothing FROM nowhere"
	_, err := Open(path)
	steps[1] = format2
	reader := must(OpenToRead(path))
	defer reader.Close()
	if err == nil || reader.Format() != 1 || must(reader.Get(unsealedKey)) != nil {
		t.Fatal(err, reader.Format())
	}
	db := must(Open(path))
	defer db.Close()
	if db.Format() != Version || string(must(db.Request("7")).Detail) != oldReply(7) {
		t.Error("the second try did not migrate")
	}
}

func TestSealingLeavesNoReplyInAnyFile(t *testing.T) {
	path := oldDatabase(t)
	keys, _, err := vault.Create(filepath.Join(t.TempDir(), "keys"), "", nil)
	db := must(Open(path))
	defer db.Close()
	// The first replies are sealed already, as after a kill.
	if err != nil || db.sealPage(must(db.requests("key < '15'")), keys) != nil || db.SealReplies(keys) != nil {
		t.Fatal("cannot seal")
	}
	for _, name := range must(filepath.Glob(path + "*")) {
		if bytes.Contains(must(os.ReadFile(name)), []byte("PRIVATE")) {
			t.Error(name, "holds a reply")
		}
	}
	for i := range 200 {
		if reply := must(must(db.Request(fmt.Sprint(i))).Reply(keys)); string(reply) != oldReply(i) {
			t.Fatalf("reply %d is %q", i, reply)
		}
	}
	moved := must(db.Request("1"))
	moved.Key = "2"
	if _, err := moved.Reply(keys); err == nil {
		t.Error("a reply opened under another request")
	}
}

func TestAFrozenReaderCopiesOneMoment(t *testing.T) {
	db, path := create(t)
	reader := must(OpenToRead(path))
	defer reader.Close()
	if db.Save("a", 1) != nil || reader.Freeze() != nil || db.Save("a", 2) != nil || reader.CheckStructure() != nil {
		t.Fatal("cannot freeze")
	}
	file := must(os.Create(filepath.Join(t.TempDir(), "copy.db")))
	defer file.Close()
	if must(reader.WriteTo(file)) != must(reader.Size()) {
		t.Error("the size is wrong")
	}
	copied := must(Open(file.Name()))
	defer copied.Close()
	if got := must(copied.Get("a")); string(got) != "1" {
		t.Errorf("got %s", got)
	}
}
