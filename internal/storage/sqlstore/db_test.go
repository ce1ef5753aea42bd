package sqlstore

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func create(t *testing.T) (*DB, string) {
	path := filepath.Join(t.TempDir(), "odd name?#%20.db")
	db, err := Create(path)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { db.Close() })
	return db, path
}

func TestSwapIsAllOrNothingAndSurvivesReopening(t *testing.T) {
	db, path := create(t)
	swapped, err := db.CompareAndSwap("r", nil, map[string][]byte{"r": []byte("1"), "a": []byte("won")})
	if !swapped || err != nil {
		t.Fatal(swapped, err)
	}
	if swapped, err := db.CompareAndSwap("r", nil, map[string][]byte{"a": []byte("lost")}); swapped || err != nil {
		t.Fatal(swapped, err)
	}
	db.Close()
	db, err = Open(path)
	if err != nil {
		t.Fatal(err)
	}
	defer db.Close()
	var synchronous int
	var journal string
	row := db.sql.QueryRow("SELECT * FROM pragma_synchronous, pragma_journal_mode")
	if err := row.Scan(&synchronous, &journal); err != nil {
		t.Fatal(err)
	}
	if value, err := db.Get("a"); string(value) != "won" || err != nil || synchronous != 2 || journal != "wal" {
		t.Fatal(string(value), err, synchronous, journal)
	}
}

func TestOpenRefusesWhatItDidNotWrite(t *testing.T) {
	db, newer := create(t)
	if _, err := db.sql.Exec("PRAGMA user_version = 99"); err != nil {
		t.Fatal(err)
	}
	empty := filepath.Join(t.TempDir(), "empty.db")
	if err := os.WriteFile(empty, nil, 0o600); err != nil {
		t.Fatal(err)
	}
	wanted := map[string]string{newer: "upgrade", empty: "restore a backup", empty + "-missing": "cannot use"}
	for path, want := range wanted {
		if _, err := Open(path); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: %v", path, err)
		}
	}
	if _, err := Create(newer); err == nil {
		t.Error("Create replaced a database")
	}
}
