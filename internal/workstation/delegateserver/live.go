package delegateserver

import (
	"sync"

	"github.com/pulse-qr/pulse-qr/internal/delegate/live"
	"github.com/pulse-qr/pulse-qr/internal/delegate/wire"
	"github.com/pulse-qr/pulse-qr/internal/workstation/route"
)

// relay sends an act's output to its delegate, at the delegate's pace and not the act's.
type relay struct {
	caller  *caller
	queue   *live.Queue
	once    sync.Once
	sending sync.WaitGroup
}

func (c *caller) newRelay() *relay { return &relay{caller: c, queue: live.NewQueue()} }

// writers are none unless the delegate asked for live output.
func (r *relay) writers() route.Live {
	if !r.caller.Live {
		return route.Live{}
	}
	return route.Live{Output: r.queue.Output(), Errors: r.queue.Errors()}
}

// start is called once the delegate knows that the act runs, so that no output overtakes that news.
func (r *relay) start() { r.once.Do(func() { r.sending.Go(r.send) }) }

func (r *relay) send() {
	for piece := range r.queue.Pieces() {
		if r.caller.tell(wire.Event{Live: &piece}) != nil {
			// An answer after a gap would pass the output off as whole. The delegate can fetch the result.
			r.caller.Close()
			r.queue.Close()
			return
		}
	}
}

// finish returns once all is sent.
func (r *relay) finish() {
	r.queue.Close()
	r.start()
	r.sending.Wait()
}
