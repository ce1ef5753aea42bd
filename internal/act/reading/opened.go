package reading

import (
	"fmt"
	"slices"
)

// Opened is what of a book has been on the screen. The zero Opened is nothing.
type Opened struct{ spans []Span } // in order, and apart

// Add notes a span.
func (o *Opened) Add(added Span) {
	if added.From >= added.To {
		return
	}
	first := 0
	for first < len(o.spans) && o.spans[first].To < added.From {
		first++
	}
	end := first
	for ; end < len(o.spans) && o.spans[end].From <= added.To; end++ {
		added = Span{min(added.From, o.spans[end].From), max(added.To, o.spans[end].To)}
	}
	o.spans = slices.Replace(o.spans, first, end, added)
}

// Extent is how much of an act's lines and documents the owner opened, as the history keeps it.
type Extent struct {
	Bytes   int64 `json:"bytes"`
	OfBytes int64 `json:"ofBytes"`
}

// Extent measures the texts alone, without their headings.
func (b *Book) Extent(opened Opened) (e Extent) {
	for _, p := range b.parts {
		e.OfBytes += int64(len(p.text))
		for _, span := range opened.spans {
			e.Bytes += int64(max(0, min(span.To, p.placeOf(len(p.text)))-max(span.From, p.placeOf(0))))
		}
	}
	return e
}

// Words says it in a sentence, where what names the texts. It is empty if there was nothing to open.
func (e Extent) Words(what string) string {
	switch percent := 100 * e.Bytes / max(e.OfBytes, 1); {
	case e.OfBytes == 0:
		return ""
	case e.Bytes == 0:
		return "You did not open " + what + "."
	case e.Bytes == e.OfBytes:
		return "You opened all of " + what + "."
	case percent == 0:
		return "You opened under 1% of " + what + "."
	default:
		return fmt.Sprintf("You opened %d%% of %s.", percent, what)
	}
}
