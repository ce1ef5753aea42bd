//go:build unix

package mcpserver

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/pulse-qr/pulse-qr/client"
	"github.com/pulse-qr/pulse-qr/internal/workstation"
	"github.com/pulse-qr/pulse-qr/internal/workstation/delegateserver/servertest"
)

type model struct {
	*mcp.ClientSession
	t *testing.T
}

func newModel(t *testing.T, wait time.Duration, connect func() (client.Client, error)) model {
	near, far := net.Pipe()
	served := servertest.Go(func() error { return serve(t.Context(), far, far, connect, wait) })
	ours := &mcp.IOTransport{Reader: near, Writer: near}
	session, err := mcp.NewClient(&mcp.Implementation{Name: "test"}, nil).Connect(t.Context(), ours, nil)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		session.Close()
		_ = served()
	})
	return model{session, t}
}

func (m model) call(tool, arguments string, wants ...string) string {
	m.t.Helper()
	result, err := m.CallTool(m.t.Context(), &mcp.CallToolParams{Name: tool, Arguments: json.RawMessage(arguments)})
	if err != nil {
		m.t.Fatal(err)
	}
	text := result.Content[0].(*mcp.TextContent).Text
	if tool != "status" && result.IsError == strings.Contains(text, `"state":"ALLOW"`) {
		m.t.Errorf("isError is %t for %s", result.IsError, text)
	}
	for _, want := range wants {
		if !strings.Contains(text, want) {
			m.t.Fatalf("%s: want %s in %s", tool, want, text)
		}
	}
	if sent, _ := json.Marshal(result); len(sent) >= 20_000 {
		m.t.Errorf("%s answered with %d bytes", tool, len(sent))
	}
	return text
}

func TestASlowOwnerOutlastsTheCall(t *testing.T) {
	g := servertest.Start(t, nil)
	m := newModel(t, 20*time.Millisecond, func() (client.Client, error) { return g.Client, nil })
	m.call("request_pay", `{"to":"a","amount":1.10,"memo":null,"request-id":"one"}`, "PENDING", "Call result")
	g.Shown()
	patient := newModel(t, time.Minute, func() (client.Client, error) { return g.Client, nil })
	patient.call("request_pay", `{"to":"a","amount":"1.1","memo":""}`, "REFUSED", "already asked", "result with id one")
	m.call("request_pay", `{"to":"b","amount":1.10,"request-id":"one"}`, "REFUSED", "another act")
	m.call("result", `{"id":"one"}`, "PENDING")
	g.Answer(true)
	patient.call("request_pay", `{"to":"a","amount":"1.10"}`, "REFUSED", "result with id one")
	patient.call("request_pay", `{"to":"a","amount":"1,1","request-id":"one"}`, "ALLOW", "1.10 USD to a", "replay")
	patient.call("status", `{}`, "998.90 USD")

	m.call("request_pay", `{"to":"c","amount":"2","request-id":"two"}`, "PENDING")
	g.Shown()
	m.call("withdraw", `{"id":"two"}`)
	g.Await(func(v workstation.View) bool { return v.Act == nil })
	patient.call("result", `{"id":"two"}`, "WITHDRAWN")
}

func TestLeavingWithdraws(t *testing.T) {
	g := servertest.Start(t, nil)
	m := newModel(t, time.Millisecond, func() (client.Client, error) { return g.Client, nil })
	m.call("request_pay", `{"to":"a","amount":"2","request-id":"left"}`, "PENDING")
	g.Shown()
	m.Close()
	g.Await(func(v workstation.View) bool { return v.Act == nil })
	if result, _ := g.Client.Result(context.Background(), "left"); result.State != client.Withdrawn {
		t.Errorf("got %+v", result)
	}
}

func TestToolsAppearWithTheGate(t *testing.T) {
	g := servertest.Start(t, map[string]string{"many.toml": `program = 'cat'
currency = 'EUR'
field = [{name = 'speed', type = 'choice', choices = ['slow', 'fast']}]
line = [{name = 'to'}, {name = 'amount', type = 'money'}]`})
	g.AllowSameUser()
	var up atomic.Bool
	m := newModel(t, time.Minute, func() (client.Client, error) {
		if !up.Load() {
			return client.Client{}, errors.New("no gate yet")
		}
		return g.Client, nil
	})
	m.call("status", `{}`, "UNAVAILABLE", "no gate yet")
	up.Store(true)
	tools, err := m.ListTools(t.Context(), nil)
	g.Check(err)
	if listed, _ := json.Marshal(tools); !strings.Contains(string(listed), `"enum":["slow","fast"]`) {
		t.Errorf("got %s", listed)
	}
	m.call("request_many", `{"speed":{}}`, "REFUSED", "a string or a number")
	m.call("request_many", `{"speed":"slow","batch-lines":[{"to":"a","amount":"1.500"}]}`, "REFUSED", "two ways")
	done := servertest.Go(func() bool {
		m.call("request_many", `{"speed":"slow","batch-lines":[{"to":"a","amount":0.1},{"to":"b","amount":"0,2"}]}`)
		return true
	})
	if shown := fmt.Sprint(g.Answer(true).Act.Lines); done() && !strings.Contains(shown, "0.30 EUR") {
		t.Errorf("the phone showed %s", shown)
	}
}

func FuzzReadArguments(f *testing.F) {
	f.Add(`{"a":1e2,"request-id":" x","batch-lines":[{"b":"c"},null]}`)
	f.Fuzz(func(t *testing.T, arguments string) {
		given, _ := readObject([]byte(arguments), "the arguments")
		request, err := given.request("r")
		if err == nil && (request.Route != "r" || request.Values[idArgument] != "") {
			t.Errorf("got %+v", request)
		}
	})
}
