package qrwire

import (
	"errors"
	"slices"
	"strings"
	"unicode/utf8"
)

// ErrNotTyped is a scanner's line that holds no frame.
var ErrNotTyped = errors.New("that was not a Pulse QR code. " +
	"If it was the other app's, set the scanner to this computer's keyboard layout")

// A scanner presses the keys of a US keyboard. These are what the keys 0 to 9, and then P and Q, give elsewhere.
var (
	digitRows = []string{
		"0123456789",
		`à&é"'(-è_ç`, // French
		`à&é"'(§è!ç`, // Belgian, and French on a Mac
		"é+ěščřžýáí", // Czech
		"é+ľščťžýáí", // Slovak
		"ö123456789", // Hungarian, where the key for 0 is elsewhere
	}
	prefixKeys = []string{"pq", "pa", "зй", "l\"", "l'", "π:", "π;"}
)

// FromKeyboard finds the frame in a line that a USB scanner typed, past any prefix of the scanner's own and
// under the common keyboard layouts. For a line that a person may have typed, it returns "" and no error.
func FromKeyboard(line string) (text string, err error) {
	line = strings.ToLower(strings.TrimSpace(line))
	if at := strings.LastIndex(line, "pq"); at >= 0 && Ours(line[at:]) && isDigits(line[at:]) {
		return strings.ToUpper(line[at:]), nil
	}
	for _, row := range digitRows {
		if text := retyped([]rune(line), []rune(row)); text != "" {
			return text, nil
		}
	}
	const shortestCode = 40
	if utf8.RuneCountInString(line) >= shortestCode {
		return "", ErrNotTyped
	}
	return "", nil
}

// isDigits reports whether only digits follow a frame's prefix.
func isDigits(text string) bool {
	_, digits, _ := cutPrefix(text)
	return strings.Trim(digits, "0123456789") == ""
}

// retyped reads keys from the end: the digits, whatever the colon became, the version and the two letters.
func retyped(keys, digitRow []rune) string {
	const fewestDigits = 12
	var digits []byte
	for len(keys) > 0 && slices.Contains(digitRow, keys[len(keys)-1]) {
		digits = append(digits, '0'+byte(slices.Index(digitRow, keys[len(keys)-1])))
		keys = keys[:len(keys)-1]
	}
	if len(digits) < fewestDigits || len(keys) < len(Prefix) {
		return ""
	}
	prefix := keys[len(keys)-len(Prefix):]
	textVersion := slices.Index(digitRow, prefix[2])
	if textVersion < 0 || !slices.Contains(prefixKeys, string(prefix[:2])) {
		return ""
	}
	slices.Reverse(digits)
	return "PQ" + string(rune('0'+textVersion)) + ":" + string(digits)
}
