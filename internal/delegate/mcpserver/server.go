// Package mcpserver offers a gate's routes to an AI agent as MCP tools. It is a
// thin client of the gate's socket, and has no power of its own.
//
// An owner may take minutes, and many MCP clients give up after one. So a call
// answers PENDING in good time, its request stays open in this process, and the
// result tool waits for it again.
package mcpserver

import (
	"context"
	"reflect"
	"sync"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/pulse-qr/pulse-qr/client"
	"github.com/pulse-qr/pulse-qr/internal/act/payload"
)

const instructions = "Each request_* tool asks for one act, such as a payment. " +
	"It runs only after the owner has read that exact act on their phone and approved it. " +
	"You hold no credentials, and there is no other way to do these acts.\n" +
	"Only the state ALLOW means done. After PENDING, call result. " +
	"After UNKNOWN, never ask again: call reconcile. After DENIED, stop and tell the user.\n" +
	"If there is no request_* tool, call status to learn why."

type server struct {
	mcp     *mcp.Server
	connect func() (client.Client, error)
	wait    time.Duration

	// Requests outlive the calls that opened them, until life ends.
	life    context.Context
	running sync.WaitGroup

	mu     sync.Mutex
	listed map[string]*mcp.Tool
	open   map[string]*openRequest // by id, until the model has had the outcome
}

// ServeStdio serves one MCP client on standard input and output.
func ServeStdio(ctx context.Context, connect func() (client.Client, error), wait time.Duration) error {
	return Serve(ctx, &mcp.StdioTransport{}, connect, wait)
}

// Serve runs until the MCP client leaves or ctx ends, and then withdraws its
// open requests. It calls connect for each use of the gate, so neither gate nor
// key need be there at the start. A tool call takes at most about wait.
func Serve(
	ctx context.Context, transport mcp.Transport, connect func() (client.Client, error), wait time.Duration,
) error {
	life, end := context.WithCancel(ctx)
	s := &server{connect: connect, wait: wait, life: life, open: map[string]*openRequest{}}
	defer s.running.Wait()
	defer end()
	s.mcp = mcp.NewServer(&mcp.Implementation{Name: "pulse-qr", Title: "Pulse QR", Version: "1"},
		&mcp.ServerOptions{Instructions: instructions})
	s.addFixedTools()
	s.mcp.AddReceivingMiddleware(func(next mcp.MethodHandler) mcp.MethodHandler {
		return func(ctx context.Context, method string, request mcp.Request) (mcp.Result, error) {
			if method == "tools/list" || method == "tools/call" {
				_, _ = s.refresh(ctx) // the status tool reports an error
			}
			return next(ctx, method, request)
		}
	})
	s.running.Go(func() {
		for ticks := time.Tick(5 * time.Second); ; {
			select {
			case <-ticks:
				_, _ = s.refresh(life)
			case <-life.Done():
				return
			}
		}
	})
	if err := s.mcp.Run(life, transport); ctx.Err() == nil {
		return err
	}
	return nil
}

// refresh makes the tools match the routes. While the gate is away the tools
// stay, and a call to one says what is wrong.
func (s *server) refresh(ctx context.Context) (client.Status, error) {
	gate, err := s.connect()
	if err != nil {
		return client.Status{}, err
	}
	ctx, cancel := context.WithTimeout(ctx, 3*time.Second)
	defer cancel()
	status, err := gate.Status(ctx)
	if err != nil {
		return status, err
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	listed := map[string]*mcp.Tool{}
	for _, r := range status.Routes {
		form, err := payload.ParseForm(r.Form)
		if err != nil {
			return status, err
		}
		tool := routeTool(form, r.Description)
		listed[tool.Name] = tool
		if !reflect.DeepEqual(tool, s.listed[tool.Name]) {
			s.mcp.AddTool(tool, s.requestHandler(form.Route))
		}
	}
	for name := range s.listed {
		if listed[name] == nil {
			s.mcp.RemoveTools(name)
		}
	}
	s.listed = listed
	return status, nil
}

type idInput struct {
	ID string `json:"id" jsonschema:"The id that the request returned."`
}

func (s *server) addFixedTools() {
	readOnly := &mcp.ToolAnnotations{ReadOnlyHint: true}
	mcp.AddTool(s.mcp, &mcp.Tool{
		Name: "status", Annotations: readOnly,
		Description: "Say whether the gate is up, which routes can be asked for now, and how much budget is left.",
	}, func(ctx context.Context, _ *mcp.CallToolRequest, _ struct{}) (*mcp.CallToolResult, any, error) {
		status, err := s.refresh(ctx)
		if err != nil {
			return answer(client.ResultOf(err)), nil, nil
		}
		return nil, status.Report(), nil
	})
	withID := func(tool *mcp.Tool, handle func(context.Context, *mcp.CallToolRequest, string) client.Result) {
		mcp.AddTool(s.mcp, tool,
			func(ctx context.Context, call *mcp.CallToolRequest, in idInput) (*mcp.CallToolResult, any, error) {
				return answer(handle(ctx, call, in.ID)), nil, nil
			})
	}
	withID(&mcp.Tool{
		Name: "result", Annotations: readOnly,
		Description: "Wait for a PENDING request, or fetch the outcome of an earlier one. It never acts twice.",
	}, s.result)
	withID(&mcp.Tool{
		Name: "withdraw", Annotations: &mcp.ToolAnnotations{DestructiveHint: new(false), IdempotentHint: true},
		Description: "Take back a PENDING request, unless the owner has already approved it.",
	}, s.withdraw)
	withID(&mcp.Tool{
		Name: "reconcile", Annotations: readOnly,
		Description: "Look up whether an UNKNOWN act took effect: ALLOW if it did, FAILED if it did not.",
	}, func(ctx context.Context, _ *mcp.CallToolRequest, id string) client.Result {
		return s.ask(func(gate client.Client) (client.Result, error) { return gate.Reconcile(ctx, id) })
	})
}

func (s *server) ask(call func(client.Client) (client.Result, error)) client.Result {
	gate, err := s.connect()
	if err != nil {
		return client.ResultOf(err)
	}
	result, _ := call(gate) // the result carries the error too
	return result
}
