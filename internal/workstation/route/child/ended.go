package child

import (
	"fmt"

	"github.com/pulse-qr/pulse-qr/internal/act/outcome"
	"github.com/pulse-qr/pulse-qr/internal/workstation/route"
)

// Ended is the result of an act that has no exit code. Its reason is joined as by [fmt.Sprint].
func Ended(how outcome.Outcome, reason ...any) route.Result {
	return route.Result{Outcome: how, ExitCode: -1, Reason: fmt.Sprint(reason...)}
}
