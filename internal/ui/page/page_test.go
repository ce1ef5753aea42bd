package page_test

import (
	"regexp"
	"strings"
	"testing"

	"github.com/pulse-qr/pulse-qr/internal/ui/page"
)

func draw(t *testing.T, canvas *page.Canvas, root page.Node) (tree string, tap page.Event) {
	t.Helper()
	encoded, err := canvas.Encode(root)
	if err != nil {
		t.Fatal(err)
	}
	if name := regexp.MustCompile(`"data-on":"(.*?)"`).FindSubmatch(encoded); name != nil {
		tap.Name = string(name[1])
	}
	return string(encoded), tap
}

func TestATapReachesOnlyTheScreenThatItWasMeantFor(t *testing.T) {
	var canvas page.Canvas
	var approved string
	screen := func(act string, disabled bool) page.Node {
		button := page.Button("primary", "Approve", func() { approved += act }).Flag("disabled", disabled)
		return page.Element("div", button).Keyed(act)
	}
	_, tap := draw(t, &canvas, screen("a", false))
	for _, next := range []page.Node{screen("b", false), screen("a", true), screen("a", false)} {
		draw(t, &canvas, next)
		canvas.Handle(tap)
	}
	if approved != "a" {
		t.Fatalf("approved %q", approved)
	}
}

func TestALazyElementIsMadeOnceAndKeepsItsButtons(t *testing.T) {
	var canvas page.Canvas
	made, taps := 0, 0
	long := page.Lazy("main", "book", func() []page.Node {
		made++
		return []page.Node{page.Button("quiet", "More", func() { taps++ })}
	})
	_, tap := draw(t, &canvas, long)
	again, _ := draw(t, &canvas, long)
	canvas.Handle(tap)
	if made != 1 || taps != 1 || !strings.Contains(again, `"same":true`) {
		t.Fatal(made, taps, again)
	}
}
