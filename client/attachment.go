package client

import (
	"bufio"
	"context"
	"errors"
	"io"

	"github.com/pulse-qr/pulse-qr/internal/delegate/wire"
)

// Survey returns, as the result's Output, what a delegate must know to ask a route
// for an act. For a git route that is the remote's refs. The owner is not asked.
func (c Client) Survey(ctx context.Context, route string) (Result, error) {
	result := resultOf(c.ask(ctx, wire.Call{Op: wire.Survey, Route: route}))
	return result, result.Err()
}

// attach answers one of the gate's questions. Like send, it returns only the delegate's own errors.
func (e *exchange) attach(question []byte) error {
	answer, feed := io.Pipe()
	failure := make(chan error, 1)
	go func() {
		buffered := bufio.NewWriterSize(feed, 64<<10)
		err := e.Attach(question, buffered)
		if err == nil {
			err = buffered.Flush()
		}
		feed.CloseWithError(err)
		failure <- err
	}()
	if e.conn.Send(wire.AttachmentFollows) == nil {
		_ = e.conn.SendFile(answer)
	}
	answer.Close()
	if err := <-failure; err != nil && !errors.Is(err, io.ErrClosedPipe) {
		return refused(err)
	}
	return nil
}
