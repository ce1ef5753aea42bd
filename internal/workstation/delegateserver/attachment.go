package delegateserver

import (
	"context"
	"errors"
	"io"

	"github.com/pulse-qr/pulse-qr/internal/delegate/wire"
	"github.com/pulse-qr/pulse-qr/internal/workstation/route"
)

// attachment returns how a route puts questions to this delegate, or nil if it answers none.
func (c *caller) attachment() route.Attachment {
	if !c.Attaches {
		return nil
	}
	c.awaited = make(chan *io.PipeWriter, 1)
	return func(ctx context.Context, question []byte, read func(io.Reader) error) error {
		answer, feed := io.Pipe()
		defer answer.Close()
		defer context.AfterFunc(ctx, func() { feed.CloseWithError(context.Cause(ctx)) })()
		select {
		case c.awaited <- feed:
		default:
			return errors.New("the delegate did not answer the last question")
		}
		if err := c.tell(wire.Event{Question: question}); err != nil {
			return err
		}
		return read(answer)
	}
}

// passAttachment hands an answer to the route that asked. It reports whether one had, and the answer came whole.
func (c *caller) passAttachment() bool {
	select {
	case feed := <-c.awaited:
		answer := c.ReceiveFile()
		_, err := io.Copy(feed, answer)
		feed.CloseWithError(err)
		// The route may have stopped reading, and its reason is yet to reach the delegate.
		_, err = io.Copy(io.Discard, answer)
		return err == nil
	default:
		return false
	}
}
