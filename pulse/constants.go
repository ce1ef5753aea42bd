package pulse

import "time"

// Millis is a Unix time, or a span, in milliseconds.
type Millis int64

// MillisOf returns t as Unix milliseconds.
func MillisOf(t time.Time) Millis { return Millis(t.UnixMilli()) }

// Time returns m as a point in time.
func (m Millis) Time() time.Time { return time.UnixMilli(int64(m)) }

// Duration returns m as a span.
func (m Millis) Duration() time.Duration { return time.Duration(m) * time.Millisecond }

// Fixed by PULSE-1.
const (
	// Window is how long a pulse lives. The deadline itself is outside it.
	Window Millis = 5000
	// HeartbeatLife is the age at which an observation stops counting.
	HeartbeatLife Millis = 15000
	// MaxInteger is the largest number in a signed object.
	MaxInteger = 1<<53 - 1
)

// Limits on wire text.
const (
	MaxWireBytes = 64 << 10
	MaxNesting   = 8
)

// State is the verdict on a lease or an input. Refusals are listed in their
// order of priority.
type State string

// The five states of PULSE-1, and FORGED, which describes only an input.
const (
	Revoked State = "REVOKED"
	Expired State = "EXPIRED"
	Forged  State = "FORGED"
	Silent  State = "SILENT"
	Used    State = "USED"
	Live    State = "LIVE"
)
