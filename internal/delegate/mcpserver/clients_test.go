//go:build unix

package mcpserver

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/pulse-qr/pulse-qr/client"
	"github.com/pulse-qr/pulse-qr/internal/workstation/delegateserver/servertest"
)

func connected(t *testing.T, routes map[string]string) (*servertest.Gate, model) {
	g := servertest.Start(t, routes)
	g.AllowSameUser()
	return g, newModel(t, time.Minute, func() (client.Client, error) { return g.Client, nil })
}

func (m model) approved(g *servertest.Gate, tool, arguments string, wants ...string) string {
	text := servertest.Go(func() string { return m.call(tool, arguments, wants...) })
	g.Answer(true)
	return text()
}

func TestArgumentsAsClientsSendThem(t *testing.T) {
	g, m := connected(t, map[string]string{
		"many.toml": "program = 'cat'\ncurrency = 'EUR'\nline = [{name = 'to'}, {name = 'amount', type = 'money'}]",
	})
	const first = `{"state":"ALLOW","id":"9007199254740993",`
	m.approved(g, "request_many", `{"request-id":9007199254740993,"batch-lines":"[{\"to\":\"a\",\"amount\":1.1}]"}`,
		first, `a\t1.10`)
	m.call("result", `{"id":9007199254740993}`, first)
	file := filepath.Join(t.TempDir(), "may.csv")
	g.Check(os.WriteFile(file, []byte("to,amount,Notes\na,1,x\nb,2\nc,3\n"), 0o600))
	m.call("request_many", fmt.Sprintf(`{"batch-file":%q}`, file), "REFUSED", "batch-is-payment 4")
	m.approved(g, "request_many", fmt.Sprintf(`{"batch-file":%q,"batch-is-payment":[4]}`, file), `c\t3.00`, "Notes")
	m.call("status", `{"route":"many"}`, `"batch-lines"`, `"batch-file"`)
	m.approved(g, "request", `{"route":"many","values":"{\"batch-lines\":[{\"to\":\"b\",\"amount\":2}]}"}`, `b\t2.00`)
	for arguments, want := range map[string]string{
		`{"batch-lines":{"to":"a"}}`:  "batch-lines must be a list of objects",
		`{"batch-lines":"[{"}`:        "batch-lines must be a list of objects",
		`{"batch-lines":[1]}`:         "line 1 of batch-lines must be an object",
		`{"batch-lines":[{"to":[]}]}`: "a string or a number",
		`{"request-id":true}`:         "a string or a number",
		`{"a":1,"a":2}`:               "given twice",
		`[]`:                          "the arguments must be an object",
	} {
		m.call("request_many", arguments, "REFUSED", want)
	}
	m.call("request", `{}`, "route must be")
	m.call("result", `{"id":{}}`, "id must be")
	m.call("result", `{"id":"a","offset":-1}`, "offset must be")
}

func TestALongOutputComesInParts(t *testing.T) {
	g, m := connected(t, map[string]string{
		"loud.toml": `program = 'sh'` + "\n" + `args = ['-c', 'yes "東京<\"é" | head -n 20000']`,
	})
	var whole strings.Builder
	for text := m.approved(g, "request_loud", `{"request-id":"x"}`); ; {
		var part struct {
			Output     string
			NextOffset int
		}
		g.Check(json.Unmarshal([]byte(text), &part))
		whole.WriteString(part.Output)
		if part.NextOffset == 0 {
			break
		}
		text = m.call("result", fmt.Sprintf(`{"id":"x","offset":%d}`, part.NextOffset), `{"state":"ALLOW","id":"x"`)
	}
	if whole.String() != strings.Repeat("東京<\"é\n", 20000) {
		t.Errorf("the parts joined to %d bytes that differ", whole.Len())
	}
}

func TestToolNamesFitAndDiffer(t *testing.T) {
	fits := strings.Repeat("r", 37)
	routes := map[string]string{}
	for _, name := range []string{fits, fits + "-a", fits + "-b"} {
		routes[name+".toml"] = "program = 'echo'\nargs = ['" + name + "']"
	}
	g, m := connected(t, routes)
	listed, err := m.ListTools(t.Context(), nil)
	g.Check(err)
	var long []string
	for _, tool := range listed.Tools {
		if len("mcp__pulse-qr__"+tool.Name) > 60 || tool.InputSchema.(schema)["properties"] == nil {
			t.Errorf("%s has the schema %v", tool.Name, tool.InputSchema)
		}
		if strings.HasPrefix(tool.Name, "request_rrr") {
			long = append(long, tool.Name)
		}
	}
	if len(long) != 3 || toolName(fits) != "request_"+fits {
		t.Fatalf("got %v", long)
	}
	m.approved(g, toolName(fits+"-b"), `{}`, fits+"-b")
}

func TestOnlyCoveredRoutesAreListed(t *testing.T) {
	const described = "program = 'cat'\n[[field]]\nname = 'to'\n"
	g, m := connected(t, map[string]string{"edited.toml": "program = 'true'", "described.toml": described})
	for name, text := range map[string]string{
		"edited": "program = 'false'", "added": "program = 'true'", "described": described + "description = 'An IBAN.'",
	} {
		g.Check(os.WriteFile(g.RouteFile(name+".toml"), []byte(text), 0o600))
	}
	tools, err := m.ListTools(t.Context(), nil)
	g.Check(err)
	listed, _ := json.Marshal(tools)
	for text, want := range map[string]bool{"request_edited": false, "request_added": false, "An IBAN.": true} {
		if bytes.Contains(listed, []byte(text)) != want {
			t.Errorf("%s is listed: %t", text, !want)
		}
	}
	m.call("request_edited", `{}`, "REFUSED", "changed since")
	m.call("request_added", `{}`, "REFUSED", "not granted")
	m.call("status", `{"route":"edited"}`, `"coverage":"changed since granted"`)
	m.approved(g, "request_described", `{"to":"a"}`, "ALLOW")
}

func TestBadLinesDoNotEndTheServer(t *testing.T) {
	input := strings.Join([]string{
		"starting up...", "",
		"\uFEFF" + `{"jsonrpc":"2.0","id":1,"method":"initialize","params":{"protocolVersion":"2025-06-18",` +
			`"capabilities":{},"clientInfo":{"name":"a","version":"1"}}} ` + "\r",
		`{"jsonrpc":"2.0","method":"notifications/initialized"}` + "\t",
		`{"jsonrpc":`, `{"id":"bare"}`, `[]`, `[1]`, "{" + strings.Repeat("x", 2*maxLineBytes),
		`{"jsonrpc":"2.0","id":2,"method":"tools/call","params":{"name":5}}`,
		`{"jsonrpc":"2.0","id":3,"method":"tools/list"}`,
	}, "\n")
	var out bytes.Buffer
	noGate := func() (client.Client, error) { return client.Client{}, errors.New("no gate") }
	if err := serve(t.Context(), strings.NewReader(input), &out, noGate, time.Second); err != nil {
		t.Fatal(err)
	}
	for want, count := range map[string]int{
		`"serverInfo"`: 1, `-32700`: 1, `-32600`: 4, `"id":"bare"`: 1, `"id":2,"error"`: 1, `"name":"request"`: 1,
		"list_changed": 0, "unmarshal": 0,
	} {
		if strings.Count(out.String(), want) != count {
			t.Errorf("want %s %d times in\n%s", want, count, &out)
		}
	}
}
