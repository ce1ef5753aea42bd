package terminal

import (
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func longPage(id string, lines int) (pg Page) {
	for i := range lines {
		pg.Field("To", fmt.Sprintf("%c%s", '一'+rune(i), strings.Repeat(" 東京 Ltd", i%9)))
	}
	pg.MustRead(id, "approve")
	pg.Footer = "approve, deny "
	return pg
}

func TestEveryLineIsSeenBeforeTheWordIsObeyed(t *testing.T) {
	const lines = 60
	random := rand.New(rand.NewPCG(1, 2))
	for range 50 {
		var p pager
		var seen strings.Builder
		for !p.seenAll {
			pg, columns, height := longPage("act", lines), 10+random.IntN(90), 3+random.IntN(25)
			pg.Warn(strings.Repeat("a passing remark ", random.IntN(3)))
			p.follow(pg.reading)
			if p.refusal("APPROVE") == nil || p.refusal("deny") != nil {
				t.Fatal("approve alone must wait for the end")
			}
			shown := p.show(pg, columns, height)
			if len(shown.Body) >= height || strings.Contains(shown.Footer, "approve") && !p.seenAll {
				t.Fatalf("in %d rows: %q, %q", height, shown.Body, shown.Footer)
			}
			for _, text := range shown.Body {
				if columns >= leastColumns && fitting(text, columns-2) < len(text) {
					t.Fatalf("%q is over %d columns", text, columns)
				}
				seen.WriteString(text)
			}
			p.turn([]string{"", "", "", "", "more", "back", "nothing"}[random.IntN(7)])
		}
		for i := range lines {
			if !strings.ContainsRune(seen.String(), '一'+rune(i)) {
				t.Fatalf("line %d was never shown", i)
			}
		}
	}
}

func TestAnotherActOrOtherTermsAreReadAnew(t *testing.T) {
	for _, next := range []Page{longPage("other", 3), longPage("act", 4)} {
		var p pager
		p.follow(longPage("act", 3).reading)
		p.show(longPage("act", 3), 80, 24)
		if err := p.refusal("approve"); err != nil {
			t.Fatalf("with all of it on the screen: %v", err)
		}
		p.follow(next.reading)
		if p.refusal("approve") == nil {
			t.Error("reading one counted for another")
		}
	}
}

func TestAFileGetsAllOfALongPage(t *testing.T) {
	out, err := os.Create(filepath.Join(t.TempDir(), "out"))
	if err != nil {
		t.Fatal(err)
	}
	defer out.Close()
	p := painter{out: out}
	p.paint(longPage("act", 500), "")
	written, _ := os.ReadFile(out.Name())
	if got := strings.Count(string(written), "To:"); got != 500 || p.pager.refusal("approve") != nil {
		t.Errorf("%d lines, and %v", got, p.pager.refusal("approve"))
	}
}
