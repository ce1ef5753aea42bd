package inspect

import (
	"bytes"
	"encoding/json"
	"os"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/pulse-qr/pulse-qr/pulse"
)

func vectors(t testing.TB) []string {
	text, err := os.ReadFile("testdata/inspect.jsonl")
	if err != nil {
		t.Fatal(err)
	}
	return strings.Split(strings.TrimSpace(string(text)), "\n")
}

func TestIndependentVectorsAsWindowsSavesThem(t *testing.T) {
	lines := vectors(t)
	var out bytes.Buffer
	if err := Lines(strings.NewReader("\uFEFF"+strings.Join(lines, "\r\n\r\n")), &out); err != nil {
		t.Fatal(err)
	}
	verdicts := json.NewDecoder(&out)
	for _, line := range lines {
		var want struct{ Name, Expect string }
		var got Verdict
		if json.Unmarshal([]byte(line), &want) != nil || verdicts.Decode(&got) != nil ||
			string(got.State) != want.Expect ||
			got.Reason == "" {
			t.Errorf("%s: got %+v, want %s", want.Name, got, want.Expect)
		}
	}
}

func TestABadLineIsForgedAndSpoilsNoOther(t *testing.T) {
	live := vectors(t)[0]
	tooDeep, tooLong := strings.Repeat("[", 1<<20), live+strings.Repeat(" ", 2*MaxLineBytes)
	for _, line := range []string{"{", "null", "[]", "\xff", tooDeep, tooLong} {
		var out bytes.Buffer
		err := Lines(strings.NewReader(line+"\n"+live), &out)
		verdicts := strings.SplitAfter(out.String(), "\n")
		if err != nil || len(verdicts) != 3 || !strings.Contains(verdicts[0], "FORGED") ||
			!strings.Contains(verdicts[1], "LIVE") {
			t.Errorf("%.40q: %q, %v", line, verdicts, err)
		}
	}
}

// Nobody without the owner's key can make a new LIVE pulse.
func FuzzLine(f *testing.F) {
	signed := map[pulse.Hash]bool{}
	pulseOf := func(line []byte) (hash pulse.Hash) {
		if in, err := parse(line); err == nil && in.Pulse != nil {
			p, _ := pulse.Parse[pulse.Pulse]([]byte(*in.Pulse))
			hash = pulse.HashOf(p)
		}
		return hash
	}
	for _, line := range vectors(f) {
		f.Add([]byte(line))
		signed[pulseOf([]byte(line))] = true
	}
	f.Fuzz(func(t *testing.T, line []byte) {
		verdict := judge(line)
		if verdict.Reason == "" || !utf8.ValidString(verdict.Reason) ||
			verdict.State == pulse.Live && !signed[pulseOf(line)] {
			t.Fatalf("%+v", verdict)
		}
	})
}
