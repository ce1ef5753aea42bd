package redact

import (
	"encoding/base32"
	"encoding/base64"
	"fmt"
	"strings"
)

const (
	// Anything shorter than shortestPart would match innocent text, so only a whole secret may be.
	shortestPart = 8
	// Any run of this many bytes gives a token away in part, as where a dump's columns break it up.
	run          = 12
	longestToken = 256
)

// fold returns a letter in lower case, or a digit or a byte beyond ASCII. Nothing else counts.
func fold(b byte) (byte, bool) {
	if 'A' <= b && b <= 'Z' {
		return b + 'a' - 'A', true
	}
	return b, 'a' <= b && b <= 'z' || '0' <= b && b <= '9' || b >= 0x80
}

func folded(text string) string {
	var out []byte
	for _, b := range []byte(text) {
		if letter, counts := fold(b); counts {
			out = append(out, letter)
		}
	}
	return string(out)
}

// spellings returns what to look for byte for byte, and what among letters and digits alone.
func spellings(secrets map[string]string) (exact, loose *node) {
	exact, loose = &node{}, &node{}
	for _, whole := range secrets {
		secret := strings.TrimSpace(whole)
		plain := []string{whole, secret, strings.ReplaceAll(secret, " ", "+")}
		// Undoing the stream's escapes also undoes what only looks like one within a secret.
		for _, starters := range []string{`%`, `\`, `&`, `%\`, `%&`, `\&`, `%\&`} {
			plain = append(plain, unescaped(secret, starters))
		}
		for _, text := range plain {
			exact.add(text)
		}
		for _, part := range append(plain, partsOf(secret)...) {
			if len(part) >= shortestPart {
				exact.add(part)
			}
			if letters := folded(part); len(letters) >= shortestPart {
				loose.add(letters)
			}
		}
	}
	return exact, loose
}

// partsOf returns a secret's lines and encodings.
func partsOf(secret string) []string {
	raw := []byte(secret)
	parts := strings.FieldsFunc(secret, func(r rune) bool { return r == '\n' || r == '\r' })
	parts = append(parts, fmt.Sprintf("%x", raw), fmt.Sprintf("% #x", raw), strings.Trim(fmt.Sprintf("%d", raw), "[]"))
	parts = append(parts, alignments(raw, base64.StdEncoding.EncodeToString, 6, 3)...)
	parts = append(parts, alignments(raw, base32.StdEncoding.EncodeToString, 5, 5)...)
	// A URL or a document has harmless parts, which output may well repeat.
	if len(secret) <= longestToken && !strings.ContainsAny(secret, " \n{") && !strings.Contains(secret, "://") {
		for i := range len(secret) - run + 1 {
			parts = append(parts, secret[i:i+run])
		}
		for i := range len(secret) - run/2 + 1 {
			parts = append(parts, fmt.Sprintf("%x", secret[i:i+run/2]))
		}
	}
	return parts
}

// alignments returns how a secret reads within longer data, for each place in a block where it may start.
func alignments(secret []byte, encode func([]byte) string, bitsPerLetter, blockBytes int) (texts []string) {
	for lead := range blockBytes {
		text := encode(append(make([]byte, lead), secret...))
		// Letters at the edges also depend on the neighbours, unless the data ends with the secret or its line.
		first, last := (8*lead+bitsPerLetter-1)/bitsPerLetter, 8*(lead+len(secret))/bitsPerLetter
		asLine := encode(append(append(make([]byte, lead), secret...), '\n'))
		texts = append(texts, text[first:max(first, last)], text[first:], asLine[first:])
	}
	return texts
}
