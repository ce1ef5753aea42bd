package payload_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/pulse-qr/pulse-qr/internal/act/payload"
)

var commandForm = payload.Form{Route: "r", Title: "R", Fields: []payload.Field{{Name: "c", Type: payload.Command}}}

func TestACommandShowsEachWordApart(t *testing.T) {
	hash := strings.Repeat("ab", 20)
	composed, err := commandForm.Compose([]payload.Arg{
		{Name: "c", Value: ` [ "ls", "", "\"\"", "a b", "x\ny", 1.50, "\u202e", "` + hash + `"]`},
	})
	if err != nil {
		t.Fatal(err)
	}
	act, err := commandForm.Parse(composed)
	words := []string{"ls", "", `""`, "a b", "x\ny", "1.50", "\u202e", hash}
	if err != nil || !slices.Equal(act.Values[0].Words, words) {
		t.Fatal(act.Values, err)
	}
	var shown []string
	for _, line := range act.Lines {
		text, _ := line.Grouped()
		shown = append(shown, line.Label+": "+text)
	}
	if want := []string{
		"Program: ls", `Argument 1: ""`, `Argument 2: """"`, `Argument 3: "a b"`,
		"Argument 4: | x\n| y\n(no line break at the end)", "Argument 5: 1.50", `Argument 6: \u{202E}`,
		"Argument 7: " + hash,
	}; !slices.Equal(shown, want) {
		t.Errorf("%q", shown)
	}
	if _, err := commandForm.Parse([]byte("c=[ \"ls\"]\n")); err == nil {
		t.Error("a second spelling was taken")
	}
}

func TestWhatIsNoCommandIsRefused(t *testing.T) {
	for typed, want := range map[string]string{
		`ls -l`: "JSON list", `["ls", null]`: "JSON list", `["ls", ["a"]]`: "JSON list", `[]`: "no program",
		`[""]`: "no program", `["-l"]`: "option", `["ls", "\u0000"]`: "NUL",
		`["ls"` + strings.Repeat(",1", payload.MaxWords) + `]`: "more than 1000",
	} {
		_, err := commandForm.Compose([]payload.Arg{{Name: "c", Value: typed}})
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%.30s: %v", typed, err)
		}
	}
}
