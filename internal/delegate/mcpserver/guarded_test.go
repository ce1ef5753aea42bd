package mcpserver

import (
	"maps"
	"testing"

	"github.com/pulse-qr/pulse-qr/client"
	"github.com/pulse-qr/pulse-qr/internal/act/payload"
)

func TestAGuardedToolKeepsItsNameOnlyIfThatIsItsAlone(t *testing.T) {
	got := listedNames([]client.Route{
		{Name: "pay"}, {Name: "a-write", Tool: "writeFile"},
		{Name: "a-search", Tool: "search"}, {Name: "b-search", Tool: "search"},
		{Name: "a-status", Tool: "status"}, {Name: "a-pay", Tool: "request_pay"}, {Name: "a-dot", Tool: "a.dot"},
	})
	want := map[string]string{"a-write": "writeFile"}
	for _, route := range []string{"pay", "a-search", "b-search", "a-status", "a-pay", "a-dot"} {
		want[route] = "request_" + route
	}
	if !maps.Equal(got, want) {
		t.Error(got)
	}
}

func TestAGuardedToolsArgumentsPassAsTheyCame(t *testing.T) {
	given, err := readObject([]byte(`{"request-id":7,"n":[9007199254740993,1.10],"batch-lines":null}`), "arguments")
	if err != nil {
		t.Fatal(err)
	}
	request, err := given.wholeRequest("tool", payload.Field{Name: "arguments"})
	if err != nil || request.ID != "7" ||
		request.Values["arguments"] != `{"batch-lines":null,"n":[9007199254740993,1.10]}` {
		t.Errorf("%+v, %v", request, err)
	}
	if _, err := readObject([]byte(`{"a":[{"b":1,"b":2}]}`), "arguments"); err == nil {
		t.Error("a name was taken twice")
	}
}
