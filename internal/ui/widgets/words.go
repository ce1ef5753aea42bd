package widgets

import (
	"time"

	"github.com/pulse-qr/pulse-qr/internal/act/outcome"
	"github.com/pulse-qr/pulse-qr/internal/act/renewal"
	"github.com/pulse-qr/pulse-qr/internal/ui/words"
)

// These are package words', under the name that the windows know.
var (
	Sentence  = words.Sentence
	Problem   = words.Problem
	Reason    = words.Reason
	Countdown = words.Countdown
	// A value that is a whole [Text], or stands between its dots, needs no Isolate.
	Isolate = words.Isolate
)

// Count writes a number of things, as in "1 act" or "3 acts".
func Count[N int | int64](n N, thing string) string { return words.Count(n, thing) }

// Span writes a duration in the words of a ticket's warnings, as in "3 hours".
func Span(d time.Duration) string { return renewal.Span(d) }

// OutcomeTone is the tone of a receipt's outcome, or of a lease's state.
func OutcomeTone(ended outcome.Outcome) Tone { return Tone(words.OutcomeTone(ended)) }
