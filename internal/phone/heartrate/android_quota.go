//go:build android || jvm

package heartrate

import (
	"context"
	"sync"
	"time"
)

// Android lets an app start five scans in 30 s. A sixth seems to run, but never finds anything.
const (
	scansAllowed = 5
	scanWindow   = 31 * time.Second
)

var scanQuota = new(quota)

// quota remembers when the last scans started, oldest first.
type quota struct {
	mu     sync.Mutex
	starts [scansAllowed]time.Time
}

// await returns once another scan may start.
func (q *quota) await(ctx context.Context) error {
	q.mu.Lock()
	free := q.starts[0].Add(scanWindow)
	q.mu.Unlock()
	return pause(ctx, time.Until(free))
}

func (q *quota) spend() {
	q.mu.Lock()
	defer q.mu.Unlock()
	q.starts = [scansAllowed]time.Time(append(q.starts[1:], time.Now()))
}
