package payload

import (
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"
)

// maxMarks is how many accents one letter may carry before they could be
// stacked to paint over another line.
const maxMarks = 3

// Escape returns text as one line that is safe on any screen or terminal.
// Whatever would be invisible, move the cursor or reorder its neighbours is
// written out, as in \n or \u{202E}. A backslash is doubled, so two different
// texts never give the same result. A joiner or selector stays where it is part
// of an ordinary emoji or word.
func Escape(text string) string {
	var out strings.Builder
	out.Grow(len(text))
	marks := maxMarks // an accent needs a letter of its own to sit on
	var before rune   // the last character, unless it was written out
	copied := 0
	for i, r := range text {
		if i < copied {
			continue
		}
		invisible := isInvisible(r)
		if invisible {
			copied = i + spellingBytes(before, text[i:])
		}
		isMark := r >= utf8.RuneSelf && unicode.In(r, unicode.Mn, unicode.Me)
		switch short := strings.IndexRune("\\\n\r\t", r); {
		case copied > i:
			out.WriteString(text[i:copied])
			before = r
			continue
		case short >= 0:
			out.WriteString(`\` + `\nrt`[short:short+1])
		case r == utf8.RuneError && !strings.HasPrefix(text[i:], string(utf8.RuneError)):
			fmt.Fprintf(&out, `\x%02X`, text[i])
		case invisible || isMark && marks >= maxMarks:
			fmt.Fprintf(&out, `\u{%X}`, r)
		default:
			out.WriteRune(r)
			before = r
			marks++
			if !isMark {
				marks = 0
			}
			continue
		}
		before, marks = 0, maxMarks
	}
	return out.String()
}

// EscapeMessage makes a message or a program's output safe on a terminal. Unlike
// [Escape] it keeps line breaks, tabs and backslashes, so text that is already
// escaped stays as it is.
func EscapeMessage(text string) string {
	return strings.NewReplacer(`\\`, `\`, `\n`, "\n", `\t`, "\t").Replace(Escape(text))
}

func isInvisible(r rune) bool {
	const brailleBlank, objectReplacement, nullNotehead = 0x2800, 0xFFFC, 0x1D159
	return !unicode.IsPrint(r) ||
		r >= utf8.RuneSelf && (r == brailleBlank || r == objectReplacement || r == nullNotehead ||
			unicode.In(r, unicode.Other_Default_Ignorable_Code_Point, unicode.Variation_Selector))
}

// Quote returns the start of text, escaped and in quotes, for a message.
func Quote(text string) string {
	const most = 60
	count := 0
	for i := range text {
		count++
		if count > most {
			return `"` + Escape(text[:i]) + `..."`
		}
	}
	return `"` + Escape(text) + `"`
}

// showLine also writes out runs of spaces, which could push the rest of a
// value on to a new line of the screen to pose as another field.
func showLine(text string) string {
	return strings.ReplaceAll(Escape(text), "   ", ` \u{20} `)
}

// showLines keeps a text's line breaks, and starts each line with a bar that no
// field's label has.
func showLines(text string) string {
	var lines []string
	for line := range strings.Lines(text) {
		lines = append(lines, "| "+Escape(strings.TrimSuffix(line, "\n")))
	}
	if !strings.HasSuffix(text, "\n") {
		lines = append(lines, "(no line break at the end)")
	}
	return strings.Join(lines, "\n")
}
