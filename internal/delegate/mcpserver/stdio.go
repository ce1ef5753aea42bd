package mcpserver

import (
	"bufio"
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"io"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"
)

const (
	maxLineBytes = 4 << 20
	// lastAnswers is how long calls under way get to answer once the input has ended.
	lastAnswers = 2 * time.Second
)

// lineTransport is the SDK's transport, made to outlive a bad line. The SDK's own ends at the first.
type lineTransport struct {
	mcp.Connection
	in         io.Reader
	out        lockedWriter
	inputEnded func()
	unanswered atomic.Int64
}

func (t *lineTransport) Connect(ctx context.Context) (_ mcp.Connection, err error) {
	clean, cleaned := io.Pipe()
	go t.passLines(cleaned)
	t.Connection, err = (&mcp.IOTransport{Reader: clean, Writer: &t.out, MaxLineLength: -1}).Connect(ctx)
	return t, err
}

// passLines passes on each line that is JSON, without what surrounds it.
func (t *lineTransport) passLines(to io.WriteCloser) {
	defer to.Close()
	lines := bufio.NewReaderSize(t.in, maxLineBytes)
	for {
		line, err := lines.ReadSlice('\n')
		if errors.Is(err, bufio.ErrBufferFull) {
			t.refuse(nil, jsonrpc.CodeInvalidRequest, "a message may have at most 4 MiB")
		}
		for errors.Is(err, bufio.ErrBufferFull) {
			_, err = lines.ReadSlice('\n')
			line = nil
		}
		line = bytes.Trim(line, " \t\r\n\x00\uFEFF")
		if t.accepts(line) {
			if _, err := to.Write(append(bytes.Clone(line), '\n')); err != nil {
				return
			}
		}
		if err != nil {
			return
		}
	}
}

// accepts answers a line that was meant as a message but is none. Other text, such as a wrapper's
// banner, was not asking for an answer.
func (t *lineTransport) accepts(line []byte) bool {
	switch {
	case len(line) == 0 || line[0] != '{' && line[0] != '[':
		return false
	case !json.Valid(line):
		t.refuse(nil, jsonrpc.CodeParseError, "the line is not JSON: send each message whole, on one line")
		return false
	case line[0] == '[':
		return true // a batch, which Read judges
	}
	_, err := jsonrpc.DecodeMessage(line)
	if err != nil {
		var given struct{ ID json.RawMessage }
		_ = json.Unmarshal(line, &given) // any object fits
		t.refuse(given.ID, jsonrpc.CodeInvalidRequest, "the line is not a JSON-RPC 2.0 message")
	}
	return err == nil
}

// refuse writes the answer itself, since the SDK cannot write the id null.
func (t *lineTransport) refuse(id json.RawMessage, code int64, reason string) {
	answer := map[string]any{"jsonrpc": "2.0", "id": id, "error": jsonrpc.Error{Code: code, Message: reason}}
	_ = json.NewEncoder(&t.out).Encode(answer) // a client that has gone also closes the input
}

func (t *lineTransport) Read(ctx context.Context) (jsonrpc.Message, error) {
	for {
		message, err := t.Connection.Read(ctx)
		switch {
		case err == nil:
			if request, ok := message.(*jsonrpc.Request); ok && request.IsCall() {
				t.unanswered.Add(1)
			}
			return message, nil
		case errors.Is(err, io.EOF) || errors.Is(err, io.ErrClosedPipe) || ctx.Err() != nil:
			t.inputEnded()
			for began := time.Now(); t.unanswered.Load() > 0 && time.Since(began) < lastAnswers; {
				time.Sleep(time.Millisecond)
			}
			return nil, err
		}
		t.refuse(nil, jsonrpc.CodeInvalidRequest, "the line is not a batch of JSON-RPC 2.0 messages")
	}
}

func (t *lineTransport) Write(ctx context.Context, message jsonrpc.Message) error {
	if response, ok := message.(*jsonrpc.Response); ok {
		defer t.unanswered.Add(-1)
		// The SDK would name Go's types.
		if response.Error != nil && strings.Contains(response.Error.Error(), "unmarshal") {
			message = &jsonrpc.Response{ID: response.ID, Error: &jsonrpc.Error{
				Code: jsonrpc.CodeInvalidParams, Message: "the params do not have the shape that MCP gives this method",
			}}
		}
	}
	return t.Connection.Write(ctx, message)
}

// lockedWriter keeps the SDK's lines and ours apart.
type lockedWriter struct {
	mu sync.Mutex
	to io.Writer
}

func (w *lockedWriter) Write(line []byte) (int, error) {
	w.mu.Lock()
	defer w.mu.Unlock()
	return w.to.Write(line)
}

func (*lockedWriter) Close() error { return nil }
