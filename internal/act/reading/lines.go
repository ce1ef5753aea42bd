package reading

import (
	"fmt"
	"iter"
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/pulse-qr/pulse-qr/internal/act/payload"
)

// Kind says how a line is drawn.
type Kind uint8

// The kinds of a document's own lines, and then those of the reader's.
const (
	Text Kind = iota
	Added
	Removed
	Hunk
	FileStart // of a file in a diff
	Header    // the rest of what a diff says about a file
	Row       // of a table; [CellGap] stands between its cells
	Flagged   // a Row that the overview warns of

	Heading
	Detail  // under a heading
	Warning // under a heading, or a Flagged row
)

// IsContent reports whether a line's text may come from a delegate as it stands. Such a line
// is always drawn behind its gutter, where the reader's own never are, so it cannot pass for one.
func (k Kind) IsContent() bool { return k < Heading }

// Span is from one place up to another.
type Span struct{ From, To Place }

// Line is one line to draw, or a piece of a very long one. Its text is safe to show.
type Line struct {
	Span
	Kind Kind
	// Gutter is the line's number, padded to the same length throughout a document.
	Gutter string
	Text   string
	Marks  []Mark
	// Continued says that this goes on from the line before.
	Continued bool
}

// Part is the piece of a line from one byte of its text up to another, as a wrapped row shows it.
func (l Line) Part(from, to int) Line {
	part := Line{Span: l.Span, Kind: l.Kind, Gutter: l.Gutter, Text: l.Text[from:to], Continued: l.Continued}
	if from > 0 {
		part.Gutter, part.Continued = strings.Repeat(" ", len(l.Gutter)), true
	}
	// The places are only in proportion, since the text has been spelt out.
	if length := Place(len(l.Text)); length > 0 {
		part.From, part.To = l.From+(l.To-l.From)*Place(from)/length, l.From+(l.To-l.From)*Place(to)/length
	}
	for _, mark := range l.Marks {
		if mark.From < to && from < mark.To {
			part.Marks = append(part.Marks, Mark{max(mark.From, from) - from, min(mark.To, to) - from, mark.Found})
		}
	}
	return part
}

// HasMatch reports whether what a search found is in this line.
func (l Line) HasMatch() bool {
	return slices.ContainsFunc(l.Marks, func(m Mark) bool { return m.Found })
}

// Mark is a stretch of a line's text, in bytes, that stands out.
type Mark struct {
	From, To int
	// Found is for what a search found. Any other mark is a character that is written out.
	Found bool
}

// Lines returns the lines of a block. found is marked, unless it is empty.
func (b *Book) Lines(index int, found Span) []Line { return b.blocks[index].show(found, false) }

// ExactLines is Lines for a program to read: tabs stay, and no account number is put in groups.
func (b *Book) ExactLines(index int) []Line { return b.blocks[index].show(Span{}, true) }

func (b block) show(found Span, exact bool) (lines []Line) {
	p := b.part
	if b.heading {
		span, kind := Span{p.heading.Place, p.heading.Place + 1}, Detail
		if p.heading.NotShown {
			kind = Warning
		}
		return []Line{
			{Span: span, Kind: Heading, Text: p.heading.Title}, {Span: span, Kind: kind, Text: p.heading.Detail},
		}
	}
	at := b.before
	for offset, text := range b.lines {
		line := Line{Span: Span{p.placeOf(offset), p.placeOf(offset + len(text))}, Continued: b.continues(offset)}
		if !line.Continued {
			at.advance(text, p.format)
		}
		line.Kind = at.kind
		if !line.Continued && (at.kind == Text || at.kind == Added) {
			line.Gutter = strconv.Itoa(at.number)
		}
		line.Gutter = strings.Repeat(" ", p.digits-len(line.Gutter)) + line.Gutter
		text, ended := strings.CutSuffix(text, "\n")
		if p.crlf && ended {
			text = strings.TrimSuffix(text, "\r")
		}
		if p.table != nil {
			lines = append(lines, p.table.show(line, at.number-1, found, exact)...)
			continue
		}
		line.spell(text, exact, int(found.From-line.From), int(found.To-line.From))
		lines = append(lines, line)
	}
	return lines
}

// escapeStart begins each character that is written out. Code is full of backslashes, so they are
// not doubled as in a field. Only one that would begin this is written out, which is as unambiguous.
const escapeStart = `\u{`

// spell sets the line's text and marks. What was found is given as offsets in raw.
func (l *Line) spell(raw string, keepTabs bool, foundFrom, foundTo int) {
	var out strings.Builder
	copied, match := 0, Mark{From: -1, Found: true}
	foundFrom, foundTo = max(foundFrom, 0), min(foundTo, len(raw))
	copyTo := func(end int) {
		if foundFrom < foundTo && copied <= foundFrom && foundFrom <= end {
			match.From = out.Len() + foundFrom - copied
		}
		if match.From >= 0 && copied <= foundTo && foundTo <= end {
			match.To = out.Len() + foundTo - copied
			l.Marks = append(l.Marks, match)
		}
		out.WriteString(raw[copied:end])
	}
	for at, char := range payload.WrittenOut(raw) {
		if char == '\t' && keepTabs || char == '\\' && !strings.HasPrefix(raw[at:], escapeStart) {
			continue
		}
		copyTo(at)
		_, size := utf8.DecodeRuneInString(raw[at:])
		from := out.Len()
		copied = at + size
		if char == '\t' {
			out.WriteString("    ")
			continue
		}
		fmt.Fprintf(&out, escapeStart+"%X}", char)
		l.Marks = append(l.Marks, Mark{From: from, To: out.Len()})
	}
	copyTo(len(raw))
	l.Text = out.String()
}

// Hidden counts the characters that would not be seen if they were not written out.
type Hidden struct {
	Count int
	// Reordering is how many of them change the direction of the text around them.
	Reordering int
}

// Add counts those of a text.
func (h *Hidden) Add(text string) {
	for _, char := range hiddenIn(text) {
		h.Count++
		if unicode.Is(unicode.Bidi_Control, char) {
			h.Reordering++
		}
	}
}

// hiddenIn leaves out what every text has: tabs, backslashes and the ends of lines.
func hiddenIn(text string) iter.Seq2[int, rune] {
	return func(yield func(int, rune) bool) {
		if isPlainASCII(text) {
			return
		}
		for at, char := range payload.WrittenOut(text) {
			usual := char == '\n' || char == '\t' || char == '\\' || strings.HasPrefix(text[at:], "\r\n")
			if !usual && !yield(at, char) {
				return
			}
		}
	}
}

func isPlainASCII(text string) bool {
	for i := range len(text) {
		if char := text[i]; (char < ' ' || char > '~') && char != '\n' && char != '\t' {
			return false
		}
	}
	return true
}
