package main

import (
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	qrcode "github.com/skip2/go-qrcode"
)

func TestScanGoesOnPastABadFile(t *testing.T) {
	const text = "clear\x1b[2J\nscreen"
	folder := t.TempDir()
	bad, good := filepath.Join(folder, "bad.png"), filepath.Join(folder, "good.png")
	if err := os.WriteFile(bad, []byte("not a picture"), 0o600); err != nil {
		t.Fatal(err)
	}
	if err := qrcode.WriteFile(text, qrcode.Medium, 200, good); err != nil {
		t.Fatal(err)
	}
	run := func(command scanCommand) []string {
		var out strings.Builder
		command.Files = []string{bad, good}
		if command.scanTo(&out) == nil {
			t.Error("a bad file must fail the command")
		}
		return strings.Split(out.String(), "\n")
	}

	lines := run(scanCommand{JSON: true, Video: true})
	if !strings.Contains(lines[0], `"texts":[]`) || !strings.Contains(lines[0], `"error":"`) {
		t.Errorf("the bad file gave %s", lines[0])
	}
	var got scanned
	if err := json.Unmarshal([]byte(lines[1]), &got); err != nil || got.File != good ||
		!slices.Equal(got.Texts, []string{text}) ||
		got.Error != "" {
		t.Errorf("the good file gave %s", lines[1])
	}
	if line := run(scanCommand{})[1]; line != good+`: clear\u{1B}[2J\nscreen` {
		t.Errorf("the plain line is %q", line)
	}
}
