package client

import (
	"context"
	"errors"
	"fmt"
	"sync/atomic"

	"github.com/pulse-qr/pulse-qr/internal/delegate/wire"
)

// MaxGroup is the most acts in a group.
const MaxGroup = 50

// Results are those of a group's acts, in order.
type Results []Result

// Stopper returns the index of the act that stopped the group, or -1 if all ended Allow.
func (results Results) Stopper() int {
	stopper := -1
	for i, result := range results {
		switch {
		case result.State == Allow:
		case !result.Skipped:
			return i
		case stopper < 0:
			stopper = i
		}
	}
	return stopper
}

// Err returns nil if every act ended Allow, and otherwise the stopper's *[StateError].
func (results Results) Err() error {
	i := results.Stopper()
	if i < 0 {
		return nil
	}
	reason := fmt.Sprintf("act %d of %d: %s", i+1, len(results), results[i].Reason)
	return &StateError{results[i].State, reason}
}

// Group asks for up to [MaxGroup] acts, which the owner answers in one sitting. They run in order,
// and the first that does not end Allow stops the rest. If any is refused, none is asked for.
// Each is as in [Client.Request], and their functions may be called at the same time.
// The longest Timeout holds for all.
//
// Asking again with the same IDs goes on after the acts that succeeded.
func (c Client) Group(ctx context.Context, requests []Request) (Results, error) {
	if len(requests) == 0 || len(requests) > MaxGroup {
		return nil, refused(fmt.Errorf("a group has 1 to %d acts, and this has %d", MaxGroup, len(requests)))
	}
	// Until the group has ended, a repeat of any of it is a blind retry.
	results := c.persist(ctx, requests, c.askTogether)
	for i := range results {
		results[i], _ = c.deliver(ctx, results[i])
	}
	return results, results.Err()
}

var errGroupFailed = errors.New("not asked for, since another act of its group failed first")

// askTogether makes one ordinary request for each act. The gate holds them until it has them all.
func (c Client) askTogether(ctx context.Context, requests []Request) Results {
	ctx, giveUp := context.WithCancelCause(ctx)
	defer giveUp(nil)
	var admitted atomic.Bool
	name, ended := NewID(), make([]chan Result, len(requests))
	turns := make([]chan struct{}, len(requests))
	for i, r := range requests {
		ended[i], turns[i] = make(chan Result, 1), make(chan struct{})
		r.turn = turns[i]
		r.place = wire.Place{Group: name, Position: i + 1, Size: len(requests)}
		r.Progress = func(stage Stage) {
			admitted.Store(true)
			if progress := requests[i].Progress; progress != nil {
				progress(stage)
			}
		}
		go func() {
			result := c.try(ctx, r)
			switch {
			case result.State == Withdrawn && !result.Replay && errors.Is(context.Cause(ctx), errGroupFailed):
				result.Skipped, result.Reason = true, errGroupFailed.Error()
			case result.State != Allow && !result.Skipped && !result.Replay && !admitted.Load():
				giveUp(errGroupFailed) // the gate may never have heard of this one, and would wait for it
			}
			ended[i] <- result
		}()
	}
	results := make(Results, len(requests))
	for i, r := range requests {
		close(turns[i])
		results[i] = <-ended[i]
		if r.Ended != nil {
			r.Ended(results[i])
		}
	}
	return results
}
