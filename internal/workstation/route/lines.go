package route

import (
	"fmt"
	"time"

	"github.com/pulse-qr/pulse-qr/internal/act/outcome"
)

// LineByLine is a kind that can make one call for each line of a batch.
// It gets [Call.Lines] in Prepare, and [Call.Line] in Reconcile.
type LineByLine interface {
	// RetryWindow is how long an unfinished batch keeps its lines from being paid
	// again. It is 0 if this route sends a batch as one call.
	RetryWindow() time.Duration
}

// RetryWindow is 0 unless the route makes one call a line.
func (r *Route) RetryWindow() time.Duration {
	if kind, ok := r.Kind.(LineByLine); ok {
		return kind.RetryWindow()
	}
	return 0
}

// LineJournal keeps what becomes of each line of one act. Lines count from 1.
type LineJournal interface {
	// Due lists the lines to send, in order. There is at least one.
	Due() []int
	// Begin durably marks a line as unknown. After an error, neither it nor any later line may be sent.
	Begin(line int) error
	// End records a line's outcome. If it cannot, the line stays as it was.
	End(line int, state outcome.LineState, reason string)
}

// LineKey is the idempotency key of one line of an act.
func LineKey(actKey string, line int) string { return fmt.Sprint(actKey, "-", line) }
