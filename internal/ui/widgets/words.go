package widgets

import (
	"fmt"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"github.com/pulse-qr/pulse-qr/internal/act/outcome"
	"github.com/pulse-qr/pulse-qr/internal/act/payload"
	"github.com/pulse-qr/pulse-qr/internal/act/renewal"
	"github.com/pulse-qr/pulse-qr/pulse"
)

// Sentence gives a reason of our own a capital and a full stop.
func Sentence(text string) string {
	if text == "" {
		return ""
	}
	first, size := utf8.DecodeRuneInString(text)
	if !strings.ContainsAny(text[len(text)-1:], ".?!") && !strings.HasSuffix(text, "…") {
		text += "."
	}
	return string(unicode.ToUpper(first)) + text[size:]
}

// Problem is an error as a sentence that is safe to show, or "" for nil.
func Problem(err error) string {
	if err == nil {
		return ""
	}
	return Reason(err.Error())
}

// Reason is an error's text as a sentence that is safe to show.
func Reason(text string) string {
	// errors.Join puts each error on a line.
	return Sentence(payload.EscapeMessage(strings.ReplaceAll(text, "\n", "; ")))
}

// Countdown writes time left as in "1:05".
func Countdown(left time.Duration) string {
	seconds := (max(left, 0) + time.Second - 1) / time.Second
	return fmt.Sprintf("%d:%02d", seconds/60, seconds%60)
}

// Count writes a number of things, as in "1 act" or "3 acts".
func Count[N int | int64](n N, thing string) string {
	if n != 1 {
		thing += "s"
	}
	return fmt.Sprintf("%d %s", n, thing)
}

// Span writes a duration in the words of a ticket's warnings, as in "3 hours".
func Span(d time.Duration) string { return renewal.Span(d) }

// OutcomeTone is the tone of a receipt's outcome, or of a lease's state.
func OutcomeTone(ended outcome.Outcome) Tone {
	switch ended {
	case outcome.Allow, outcome.Outcome(pulse.Live):
		return Good
	case outcome.Failed, outcome.Forged, outcome.Error:
		return Bad
	case outcome.Paired, outcome.Enrolled, outcome.Pending:
		return Accent
	case outcome.Denied, outcome.Withdrawn, outcome.Configured, "":
		return Muted
	}
	return Warn
}
