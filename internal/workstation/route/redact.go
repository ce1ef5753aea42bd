package route

import (
	"bytes"
	"encoding/base64"
	"encoding/hex"
	"encoding/json"
	"net/url"
	"slices"
	"strings"
)

// MaxOutput is how much of a program's output, and of its errors, is kept.
const MaxOutput = 256 << 10

// spellings lists the ways a careless program prints its secrets: as they are,
// line by line, or inside JSON, a URL, hex or base 64 (as HTTP basic
// authentication has them). It cannot stop a program that means to leak.
func spellings(secrets map[string]string) []string {
	const shortestPart = 8 // shorter parts would match innocent text
	var all []string
	for _, secret := range secrets {
		all = append(all, secret, strings.TrimSpace(secret))
		secret = strings.TrimSpace(secret)
		quoted, _ := json.Marshal(secret)
		hexed := hex.EncodeToString([]byte(secret))
		parts := append(strings.FieldsFunc(secret, func(r rune) bool { return r == '\n' || r == '\r' }),
			string(quoted[1:len(quoted)-1]), strings.NewReplacer(`\`, `\\`, `"`, `\"`).Replace(secret),
			url.QueryEscape(secret), url.PathEscape(secret), hexed, strings.ToUpper(hexed))
		for skip := range min(3, len(secret)) {
			whole := []byte(secret[skip : len(secret)-(len(secret)-skip)%3])
			parts = append(parts, base64.StdEncoding.EncodeToString(whole), base64.URLEncoding.EncodeToString(whole))
		}
		all = append(all, slices.DeleteFunc(parts, func(part string) bool { return len(part) < shortestPart })...)
	}
	slices.Sort(all)
	return slices.DeleteFunc(slices.Compact(all), func(s string) bool { return s == "" })
}

// Capture keeps the start of a stream, and enough beyond it to recognise a
// secret that the limit would cut in two.
type Capture struct {
	hidden []string
	room   int
	kept   []byte
}

// NewCapture returns a writer for output that may hold these secrets.
func NewCapture(secrets map[string]string) *Capture {
	hidden := spellings(secrets)
	c := &Capture{hidden: hidden, room: MaxOutput + 1}
	for _, text := range hidden {
		c.room = max(c.room, MaxOutput+len(text))
	}
	return c
}

func (c *Capture) Write(p []byte) (int, error) {
	c.kept = append(c.kept, p[:min(len(p), c.room-len(c.kept))]...)
	return len(p), nil
}

// Redacted returns the first MaxOutput bytes, with "[secret]" in place of each secret.
func (c *Capture) Redacted() []byte {
	secret := make([]bool, len(c.kept))
	for _, text := range c.hidden {
		for at, marked := 0, 0; ; at++ {
			next := bytes.Index(c.kept[at:], []byte(text))
			if next < 0 {
				break
			}
			at += next
			for marked = max(marked, at); marked < at+len(text); marked++ {
				secret[marked] = true
			}
		}
	}
	var out []byte
	for i, b := range c.kept {
		switch {
		case i >= MaxOutput || len(out) >= MaxOutput:
			return append(out, "\n[the rest was cut off]\n"...)
		case !secret[i]:
			out = append(out, b)
		case i == 0 || !secret[i-1]:
			out = append(out, "[secret]"...)
		}
	}
	return out
}
