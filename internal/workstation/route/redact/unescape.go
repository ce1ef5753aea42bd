package redact

import (
	"encoding/hex"
	"encoding/json"
	"html"
	"regexp"
	"strconv"
	"strings"
)

// The escapes of URLs, JSON, C and its kin, shells and HTML.
var (
	wholeEscape = escapePattern(`^(?:%H{2}|\\xH{2}|\\[0-3][0-7]{2}|\\U00H{6}|\\uS\\uH{4}|[\\%]uH{4}|` +
		`\\[nrtbf[:punct:] ]|&#?\w{1,8};)`)
	unfinishedEscape = escapePattern(`^(?:%H?|\\(?:xH?|[0-3][0-7]?|UH{0,7}|uS(?:\\(?:uH{0,3})?)?)?|[\\%]uH{0,3}|` +
		`&#?\w{0,8})$`)
)

// escapePattern reads H as a hex digit, and S as the first half of a surrogate pair.
func escapePattern(pattern string) *regexp.Regexp {
	shorthand := strings.NewReplacer("H", `[[:xdigit:]]`, "S", `[dD][89abAB][[:xdigit:]]{2}`)
	return regexp.MustCompile(shorthand.Replace(pattern))
}

// unescaper undoes one round of escapes.
type unescaper struct {
	emit    func(unit)
	pending []unit // may be the start of an escape
}

func startsEscape(b byte) bool { return b == '%' || b == '\\' || b == '&' }

func (e *unescaper) take(u unit) {
	if len(e.pending) == 0 && !startsEscape(u.value) {
		e.emit(u)
		return
	}
	e.pending = append(e.pending, u)
	e.drain(false)
}

// drain passes on all that is pending but, unless the stream has ended, an unfinished escape.
func (e *unescaper) drain(ended bool) {
	for len(e.pending) > 0 {
		text := make([]byte, 0, len(e.pending))
		for _, u := range e.pending {
			text = append(text, u.value)
		}
		if !ended && unfinishedEscape.Match(text) {
			return
		}
		escape := wholeEscape.Find(text)
		if escape == nil {
			e.emit(e.pending[0])
		} else {
			for _, b := range []byte(meaning(string(escape))) {
				e.emit(unit{b, e.pending[0].from, e.pending[len(escape)-1].to})
			}
		}
		e.pending = e.pending[max(1, len(escape)):]
	}
}

// meaning returns what a whole escape stands for.
func meaning(escape string) string {
	switch {
	case escape[0] == '&':
		return html.UnescapeString(escape)
	case escape[1] == 'u':
		var text string
		_ = json.Unmarshal([]byte(`"\`+escape[1:]+`"`), &text)
		return text
	case escape[0] == '%':
		value, _ := hex.DecodeString(escape[1:])
		return string(value)
	}
	if text, err := strconv.Unquote(`"` + escape + `"`); err == nil {
		return text
	}
	return escape[1:]
}

// unescaped undoes the escapes that start with one of these characters.
func unescaped(text, starters string) string {
	var out strings.Builder
	e := unescaper{emit: func(u unit) { out.WriteByte(u.value) }}
	for _, b := range []byte(text) {
		if len(e.pending) == 0 && strings.IndexByte(starters, b) < 0 {
			out.WriteByte(b)
		} else {
			e.take(unit{value: b})
		}
	}
	e.drain(true)
	return out.String()
}
