package mcpserver

import (
	"cmp"
	"context"
	"reflect"
	"strings"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/pulse-qr/pulse-qr/client"
)

// refresh makes the tools match the routes that the ticket covers. While the
// gate is away the tools stay, and a call to one says what is wrong.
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
	listed, routes := map[string]*mcp.Tool{}, map[string]string{}
	for _, route := range status.Routes {
		routes[toolName(route.Name)] = route.Name
		if route.Coverage != client.Granted {
			continue
		}
		tool, err := routeTool(route)
		if err != nil {
			return status, err
		}
		listed[tool.Name] = tool
		if !reflect.DeepEqual(tool, s.listed[tool.Name]) {
			s.toolsChanged.Store(true)
			s.mcp.AddTool(tool, s.routeHandler(route.Name))
		}
	}
	for name := range s.listed {
		if listed[name] == nil {
			s.toolsChanged.Store(true)
			s.mcp.RemoveTools(name)
		}
	}
	s.listed, s.routes = listed, routes
	return status, nil
}

func (s *server) keepToolsCurrent(next mcp.MethodHandler) mcp.MethodHandler {
	return func(ctx context.Context, method string, request mcp.Request) (mcp.Result, error) {
		if method != "initialize" && method != "ping" {
			s.greeted.Store(true)
		}
		if method == "tools/list" {
			_, _ = s.refresh(ctx) // the status tool reports an error
			s.toolsChanged.Store(false)
		}
		// The gate judges a call to a route's tool even if that is not listed, so the model learns why not.
		if call, ok := request.(*mcp.CallToolRequest); ok && strings.HasPrefix(call.Params.Name, toolPrefix) {
			return s.routeHandler(s.routeOf(ctx, call.Params.Name))(ctx, call)
		}
		return next(ctx, method, request)
	}
}

func (s *server) routeOf(ctx context.Context, tool string) string {
	if len(tool) == maxToolName { // only such a name can have been shortened
		_, _ = s.refresh(ctx) // the request meets the same error
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	return cmp.Or(s.routes[tool], strings.TrimPrefix(tool, toolPrefix))
}

// holdBackNeedlessNotices drops a list_changed that comes before the handshake
// or is already outdated. The SDK sends one after every change, from the start.
func (s *server) holdBackNeedlessNotices(next mcp.MethodHandler) mcp.MethodHandler {
	return func(ctx context.Context, method string, request mcp.Request) (mcp.Result, error) {
		if method == "notifications/tools/list_changed" && (!s.greeted.Load() || !s.toolsChanged.Load()) {
			return nil, nil
		}
		return next(ctx, method, request)
	}
}
