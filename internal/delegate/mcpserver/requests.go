package mcpserver

import (
	"cmp"
	"context"
	"fmt"
	"reflect"
	"strings"
	"sync/atomic"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/pulse-qr/pulse-qr/client"
)

const maxOpen = 64

// openRequest is a request whose outcome the model has not had yet.
type openRequest struct {
	client.Request
	since    time.Time
	withdraw context.CancelFunc
	stage    atomic.Value // a client.Stage
	printed  news
	done     chan struct{}
	result   client.Result // set before done is closed
	// A group has acts in place of a result, unless it could not be asked for.
	isGroup bool
	acts    client.Results
}

// requestHandler serves a tool that asks for an act. takeRoute says on which route, and leaves only its values.
func (s *server) requestHandler(takeRoute func(arguments) (string, error)) mcp.ToolHandler {
	return withArguments(func(ctx context.Context, call *mcp.CallToolRequest, given arguments) *mcp.CallToolResult {
		route, err := takeRoute(given)
		if err != nil {
			return refusal(err)
		}
		request, err := s.readRequest(ctx, route, given)
		var open *openRequest
		if err == nil {
			open, err = s.start(ctx, request)
		}
		if err != nil {
			return refusal(err)
		}
		return answer(s.await(ctx, call, open))
	})
}

func (s *server) routeHandler(route string) mcp.ToolHandler {
	return s.requestHandler(func(arguments) (string, error) { return route, nil })
}

// start opens a request, or returns the open one that it repeats under its id.
func (s *server) start(call context.Context, request client.Request) (*openRequest, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if open := s.open[request.ID]; open != nil {
		if open.Route != request.Route || !reflect.DeepEqual(open.Values, request.Values) ||
			!reflect.DeepEqual(open.Lines, request.Lines) || open.BatchFile != request.BatchFile ||
			!reflect.DeepEqual(open.BatchOptions, request.BatchOptions) {
			return nil, fmt.Errorf("%s %s is in use for another act; call result for that one", idArgument, request.ID)
		}
		return open, nil
	}
	if err := s.checkRoom(call); err != nil {
		return nil, err
	}
	if request.ID == "" {
		request.ID, request.MadeUpID = client.NewID(), true
	}
	ctx, withdraw := context.WithCancel(s.life)
	open := &openRequest{Request: request, since: time.Now(), withdraw: withdraw, done: make(chan struct{})}
	open.stage.Store(client.Queued)
	request.Progress = func(stage client.Stage) { open.stage.Store(stage) }
	request.Output, request.Errors = &open.printed, &open.printed
	var notes []string
	request.Note = func(note string) { notes = append(notes, note) }
	s.open[request.ID] = open
	s.running.Go(func() {
		defer close(open.done)
		defer withdraw()
		open.result = s.ask(func(gate client.Client) (client.Result, error) {
			gate.ConfirmsLater = true
			return gate.Request(ctx, request)
		})
		if request.BatchFile != "" {
			open.result = withNotes(open.result, notes)
		}
	})
	return open, nil
}

func (s *server) checkRoom(call context.Context) error {
	if len(s.open) >= maxOpen {
		return fmt.Errorf("%d requests are open: call result or withdraw for them first", maxOpen)
	}
	return call.Err()
}

// await waits for as long as one call may. Cancelling the call withdraws the request.
func (s *server) await(ctx context.Context, call *mcp.CallToolRequest, open *openRequest) client.Result {
	const (
		glance = 200 * time.Millisecond
		remind = 5 * time.Second // progress keeps some clients from giving up
	)
	timeUp, glances := time.After(s.wait), time.Tick(glance)
	var told client.Stage
	var toldAt time.Time
	for {
		select {
		case <-open.done:
			return s.deliver(ctx, s.collect(open))
		case <-ctx.Done():
			open.withdraw()
			<-open.done
			return s.collect(open) // nobody will read this answer, so it is not confirmed
		case <-timeUp:
			return client.Result{
				State:  client.Pending,
				ID:     open.ID,
				Reason: open.stage.Load().(client.Stage).Describe(),
			}
		case now := <-glances:
			stage, token := open.stage.Load().(client.Stage), call.Params.GetProgressToken()
			if token == nil {
				continue
			}
			message := open.printed.take()
			if message != "" || stage != told || now.Sub(toldAt) >= remind {
				told, toldAt = stage, now
				_ = call.Session.NotifyProgress(ctx, &mcp.ProgressNotificationParams{
					ProgressToken: token, Progress: now.Sub(open.since).Seconds(),
					Message: cmp.Or(message, stage.Describe()),
				})
			}
		}
	}
}

func (s *server) collect(open *openRequest) client.Result {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.open[open.ID] == open {
		delete(s.open, open.ID)
	}
	return open.result
}

func (s *server) find(id string) *openRequest {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.open[strings.TrimSpace(id)]
}

func (s *server) result(ctx context.Context, call *mcp.CallToolRequest, id string) client.Result {
	if open := s.find(id); open != nil {
		return s.await(ctx, call, open)
	}
	return s.deliver(ctx, s.ask(func(gate client.Client) (client.Result, error) {
		gate.ConfirmsLater = true
		return gate.Result(ctx, id)
	}))
}

// deliver tells the gate that the model gets this result, unless its call was cancelled.
func (s *server) deliver(call context.Context, result client.Result) client.Result {
	if gate, err := s.connect(); err == nil && call.Err() == nil {
		_ = gate.Confirm(call, result) // without it, the gate is only more careful
	}
	return result
}

func (s *server) withdraw(ctx context.Context, call *mcp.CallToolRequest, id string) client.Result {
	if open := s.find(id); open != nil {
		open.withdraw()
		return s.await(ctx, call, open)
	}
	return s.deliver(ctx, s.ask(func(gate client.Client) (client.Result, error) {
		gate.ConfirmsLater = true
		return gate.Withdraw(ctx, id)
	}))
}
