package mcpserver

import (
	"os"
	"strings"
	"testing"

	"github.com/go-json-experiment/json"

	"github.com/pulse-qr/pulse-qr/internal/act/payload"
)

func TestSeveralFilesAndATextFromAFile(t *testing.T) {
	t.Chdir(t.TempDir())
	for name, text := range map[string]string{"a": "\uFEFF one\r\n", "b": "two", "latin": "caf\xe9"} {
		if err := os.WriteFile(name, []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	form := payload.Form{Route: "r", Title: "R", Fields: []payload.Field{
		{Name: "body", Type: payload.Multiline, Optional: true}, {Name: "subject", Optional: true},
		{Name: "files", Type: payload.File, Multiple: true, Optional: true},
	}}
	for given, want := range map[string]string{
		`{"body-from-file":"a","subject-from-file":"a"}`: "body=\uFEFF one\r\\n\nsubject=one\n",
		`{"files":["b","a"]}`:                            " 3 b\\n",
		`{"files":"[\"b\",\"a\"]"}`:                      " 3 b\\n",
		`{"files":"b"}`:                                  " 3 b\n",
		`{"files":["b","./b"]}`:                          "two files named",
		`{"subject":["a"]}`:                              "not a list",
		`{"body":"x","body-from-file":"a"}`:              "given twice",
		`{"body-from-file":"latin"}`:                     "not UTF-8",
		`{"body-from-file":"."}`:                         "ordinary file",
	} {
		var a arguments
		if err := json.Unmarshal([]byte(given), &a); err != nil {
			t.Fatal(err)
		}
		request, err := a.request("r")
		var got []byte
		if err == nil {
			got, err = request.Payload(form.Encode())
		}
		if err != nil {
			got = []byte(err.Error())
		}
		if !strings.Contains(string(got), want) {
			t.Errorf("%s gave %q", given, got)
		}
	}
}
