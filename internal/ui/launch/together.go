package launch

import (
	"context"
	"errors"

	"golang.org/x/sync/errgroup"
)

// Part is one part of a running app. It returns when ctx ends, if not before.
type Part func(ctx context.Context) error

// Together runs front on this goroutine, as a window needs, and the rest beside it.
// front is stopped when ctx ends or one of the rest fails. The rest are stopped only once front has returned.
func Together(ctx context.Context, front Part, rest ...Part) error {
	behind, stop := context.WithCancel(context.Background())
	group, behind := errgroup.WithContext(behind)
	for _, part := range rest {
		group.Go(func() error { return part(behind) })
	}
	ctx, fail := context.WithCancel(ctx)
	context.AfterFunc(behind, fail)
	err := front(ctx)
	stop()
	return errors.Join(err, group.Wait())
}

// Forever is a part that cannot fail.
func Forever(run func(context.Context)) Part {
	return func(ctx context.Context) error {
		run(ctx)
		return nil
	}
}
