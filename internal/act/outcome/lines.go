package outcome

import (
	"fmt"
	"slices"
	"strings"
)

// LineState is what became of one line of a batch that is sent as one call a line.
type LineState string

// The states of a line.
const (
	LinePaid    LineState = "paid"
	LineNotPaid LineState = "not paid" // certainly
	LineUnknown LineState = "unknown"
)

// AsLine gives the state of a line whose call, or look-up, ended so.
func (o Outcome) AsLine() LineState {
	switch o {
	case Allow:
		return LinePaid
	case Failed:
		return LineNotPaid
	}
	return LineUnknown
}

// Line is one line of such a batch.
type Line struct {
	Number int       `json:"line"` // its place in the batch, from 1
	State  LineState `json:"state"`
	Values []string  `json:"values"`
	Reason string    `json:"reason,omitzero"`
	// Key is the idempotency key of its call, if it had one.
	Key string `json:"idempotencyKey,omitzero"`
	// PaidBy is the id of an earlier request that paid it, so that this one did not send it.
	PaidBy string `json:"paidBy,omitzero"`
}

// Lines are all the lines of a batch, in order.
type Lines []Line

// Any reports whether some line is in this state.
func (lines Lines) Any(state LineState) bool {
	return slices.ContainsFunc(lines, func(l Line) bool { return l.State == state })
}

// Certain reports whether there are lines, and none is unknown.
func (lines Lines) Certain() bool { return len(lines) > 0 && !lines.Any(LineUnknown) }

// Outcome is the whole act's. One that paid only some lines is Unknown, since Failed would invite paying them again.
func (lines Lines) Outcome() Outcome {
	paidNow := func(l Line) bool { return l.State == LinePaid && l.PaidBy == "" }
	switch {
	case !lines.Certain():
		return Unknown
	case !lines.Any(LineNotPaid):
		return Allow
	case slices.ContainsFunc(lines, paidNow):
		return Unknown
	}
	return Failed
}

// Summary is as in "paid: lines 1-3, 5; unknown: line 4".
func (lines Lines) Summary() string {
	const earlier = "paid earlier and not sent again"
	groups := map[string][]int{}
	for _, line := range lines {
		label := string(line.State)
		if line.PaidBy != "" {
			label = earlier
		}
		groups[label] = append(groups[label], line.Number)
	}
	var parts []string
	for _, label := range []string{string(LinePaid), earlier, string(LineNotPaid), string(LineUnknown)} {
		if len(groups[label]) > 0 {
			parts = append(parts, label+": "+NameLines(groups[label]))
		}
	}
	return strings.Join(parts, "; ")
}

// NameLines words rising numbers as "line 4" or "lines 1-3, 5".
func NameLines(numbers []int) string {
	if len(numbers) == 1 {
		return fmt.Sprint("line ", numbers[0])
	}
	var ranges []string
	for len(numbers) > 0 {
		last := 0
		for last+1 < len(numbers) && numbers[last+1] == numbers[last]+1 {
			last++
		}
		text := fmt.Sprint(numbers[0])
		if last > 0 {
			text += fmt.Sprint("-", numbers[last])
		}
		ranges, numbers = append(ranges, text), numbers[last+1:]
	}
	return "lines " + strings.Join(ranges, ", ")
}
