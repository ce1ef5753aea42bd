package mcpserver

import (
	"cmp"
	"context"
	"reflect"
	"slices"
	"strings"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/pulse-qr/pulse-qr/client"
	"github.com/pulse-qr/pulse-qr/internal/act/payload"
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
	names, forms := listedNames(status.Routes), map[string]payload.Form{}
	for _, route := range status.Routes {
		routes[toolName(route.Name)], routes[names[route.Name]] = route.Name, route.Name
		forms[route.Name], _ = payload.ParseForm(route.Form) // a request meets the same error
		if route.Coverage != client.Granted {
			continue
		}
		tool, err := routeTool(route)
		if err != nil {
			return status, err
		}
		tool.Name = names[route.Name]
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
	s.listed, s.routes, s.forms = listed, routes, forms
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
		if call, ok := request.(*mcp.CallToolRequest); ok && !slices.Contains(fixedTools, call.Params.Name) {
			if route, found := s.routeOf(ctx, call.Params.Name); found {
				return s.routeHandler(route)(ctx, call)
			}
		}
		return next(ctx, method, request)
	}
}

func (s *server) routeOf(ctx context.Context, tool string) (route string, found bool) {
	route, isOurs := strings.CutPrefix(tool, toolPrefix)
	if !isOurs || len(tool) == maxToolName { // a guarded tool's own name, or one that may have been shortened
		_, _ = s.refresh(ctx) // the request meets the same error
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	return cmp.Or(s.routes[tool], route), isOurs || s.routes[tool] != ""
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
