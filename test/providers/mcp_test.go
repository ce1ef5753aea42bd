//go:build interop && linux

package providers

import (
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"reflect"
	"strings"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	. "github.com/pulse-qr/pulse-qr/internal/workstation/route/routetest"
)

func connect(t *testing.T, server *exec.Cmd) (session *mcp.ClientSession, schemas map[string]any) {
	client := mcp.NewClient(&mcp.Implementation{Name: "test", Version: "1"}, nil)
	session = Must(client.Connect(t.Context(), &mcp.CommandTransport{Command: server}, nil))
	t.Cleanup(func() { session.Close() })
	schemas = map[string]any{}
	for _, tool := range Must(session.ListTools(t.Context(), nil)).Tools {
		schemas[tool.Name] = tool.InputSchema
	}
	return session, schemas
}

func TestTheReferenceFilesystemServer(t *testing.T) {
	d := newDesk(t)
	folder := t.TempDir()
	note := folder + "/note.txt"
	command := fmt.Sprintf("'%s' '%s'", os.Getenv("MCP_SERVER"), folder)
	expect(t, d.Start("route", "new", "fs", "--mcp", command).Exits(1), "write_file", "--tools")
	d.Must("route", "new", "fs", "--mcp", command, "--tools", "write_file,edit_file", "--secret", "TOKEN")
	// It takes longer to start than a pulse lives.
	d.Write("slow.sh", "[ ! -e '"+note+"' ] || sleep 5.5\nexec '"+Must(exec.LookPath("node"))+"' "+command)
	d.Must("route", "new", "slow", "--mcp", "sh slow.sh", "--tools", "read_text_file")
	d.setSecret("TOKEN")
	d.Ticket()
	expect(t, d.Must("route", "check", "fs-write_file", "path=a", "content=1"), `{"content":"1","path":"a"}`)

	_, original := connect(t, exec.Command(os.Getenv("MCP_SERVER"), folder))
	agent, guarded := connect(t, d.Command("pulse-qr-agent", "mcp"))
	for _, name := range []string{"write_file", "edit_file", "read_text_file"} {
		if original[name] == nil || !reflect.DeepEqual(guarded[name], original[name]) {
			t.Errorf("%s has the schema %v", name, guarded[name])
		}
	}
	call := func(tool, shown string, arguments map[string]any) {
		t.Helper()
		answer := make(chan []byte)
		go func() {
			result, _ := agent.CallTool(t.Context(), &mcp.CallToolParams{Name: tool, Arguments: arguments})
			answer <- Must(json.Marshal(result))
		}()
		d.approve(shown)
		expect(t, string(<-answer), `"state":"ALLOW"`)
	}
	long := "First line\n" + strings.Repeat("A line of a text that no payload could hold.\n", 2000) + "Last line\n"
	call("write_file", "Last line", map[string]any{"path": note, "content": long})
	call("edit_file", "edits[0].newText: Edited", map[string]any{
		"path": note, "edits": []any{map[string]any{"oldText": "First", "newText": "Edited"}},
	})
	if got := string(Must(os.ReadFile(note))); got != strings.Replace(long, "First", "Edited", 1) {
		t.Errorf("the file holds %.100q", got)
	}
	expect(t, d.approved("head: 1", 0, "slow-read_text_file", "path="+note, "head=1"), "Edited line")
	expect(t, d.approved("missing", exitFailed, "fs-edit_file", "path="+folder+"/missing", "edits=[]"), "ENOENT")
	d.Start("request", "fs-write_file", `arguments={"path":"a","path":"b","content":""}`).Exits(exitRefused)
}
