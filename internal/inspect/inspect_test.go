package inspect

import (
	"bytes"
	"encoding/json"
	"os"
	"strings"
	"testing"

	"github.com/pulse-qr/pulse-qr/pulse"
)

func vectors(t *testing.T) []string {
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
		if json.Unmarshal([]byte(line), &want) != nil || verdicts.Decode(&got) != nil || string(got.State) != want.Expect || got.Reason == "" {
			t.Errorf("%s: got %+v, want %s", want.Name, got, want.Expect)
		}
	}
}

func TestABadLineIsNeverLive(t *testing.T) {
	live := vectors(t)[0]
	for _, line := range []string{
		"{", "null", "[]", "\xff",
		strings.Replace(live, `"revoked":false`, `"Revoked":true`, 1),
		strings.Replace(live, `"used":false,`, ``, 1),
		strings.Replace(live, `1/inspect`, `2/inspect`, 1),
	} {
		if got := judge([]byte(line)); got.State != pulse.Forged {
			t.Errorf("%.40q: %+v", line, got)
		}
	}
}
