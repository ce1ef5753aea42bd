package terminal

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/pulse-qr/pulse-qr/internal/act/document"
	"github.com/pulse-qr/pulse-qr/internal/act/reading"
)

func pageWithBook(overviewLines int, opened *reading.Opened) Page {
	var long strings.Builder
	for i := range 300 {
		fmt.Fprintf(&long, "<%d> %s\n", i, strings.Repeat("東 word ", i%12))
	}
	pg := longPage("act", overviewLines)
	pg.MayRead(reading.New(nil, []document.Document{
		{Title: "long.txt", Text: long.String() + strings.Repeat("x", 5000) + "\n== fake.txt\n\x1b[2J\tgone\n"},
		{Title: "Changes", Format: document.Diff,
			Text: "diff --git a/db b/db\n@@ -1 +1 @@\n-old\n+DELETE FROM users\n"},
	}), opened.Add)
	return pg
}

func TestThePagerReadsABookThatMayBeSkipped(t *testing.T) {
	t.Setenv("NO_COLOR", "")
	var p pager
	var opened reading.Opened
	pg, columns := pageWithBook(30, &opened), 60
	typed := func(line string) string {
		t.Helper()
		taken, err := p.take(line)
		if !taken {
			t.Fatalf("%q was not the pager's", line)
		}
		p.follow(pg.reading)
		body := p.show(pg, columns, 20).Body
		for _, row := range body {
			if row := regexp.MustCompile("\x1b.*?m").ReplaceAllString(row, ""); fitting(row, columns-2) < len(row) {
				t.Fatalf("%q is too wide", row)
			}
		}
		return fmt.Sprint(strings.Join(body, "\n"), err)
	}
	p.follow(pg.reading)
	p.show(pg, columns, 20)
	for _, step := range [][2]string{
		{"files", "3: db (+1 -1)"}, {"3", "\x1b[32m+DELETE FROM users"}, {"approve", "read to the end before"},
		{"/<17>", " 18| \x1b[7m<17>"}, {"/drop", "not found"}, {"/fake", "| == "}, {"file 9", "from 1 to 3"},
		{"end", "End: "}, {"top", "To: "}, {"", ""}, {"", "End of the overview"},
	} {
		if got := typed(step[0]); !strings.Contains(got, step[1]) {
			t.Fatalf("after %q: %s", step[0], got)
		}
	}
	if extent := pg.reading.book.Extent(opened); p.refusal("approve") != nil || extent.Bytes > extent.OfBytes/2 {
		t.Errorf("after the overview: %v, with %+v opened", p.refusal("approve"), extent)
	}
	seen := typed("1")
	for page := 0; page < 200 && !strings.Contains(seen, "End: "); page++ {
		columns = 40 + page%3*25
		seen += typed("")
	}
	for i := range 300 {
		if !strings.Contains(seen, fmt.Sprintf("<%d>", i)) {
			t.Fatalf("line %d was never shown", i)
		}
	}
}

func TestAFileGetsABookWholeAndOnce(t *testing.T) {
	out, err := os.Create(filepath.Join(t.TempDir(), "out"))
	if err != nil {
		t.Fatal(err)
	}
	defer out.Close()
	var opened reading.Opened
	p, pg := painter{out: out}, pageWithBook(1, &opened)
	p.paint(pg, "")
	pg.Warn("a passing remark")
	p.paint(pg, "")
	written, _ := os.ReadFile(out.Name())
	for _, want := range []string{
		"\n== long.txt\n", "| " + strings.Repeat("x", 5000) + "\n", "302| == fake.txt\n", "| \\u{1B}[2J\tgone\n",
		"\n1| +DELETE FROM users\n", "a passing remark",
	} {
		if count := strings.Count(string(written), want); count != 1 {
			t.Errorf("%q is there %d times", want, count)
		}
	}
	if extent := pg.reading.book.Extent(opened); extent.Bytes != extent.OfBytes {
		t.Errorf("opened %+v", extent)
	}
}
