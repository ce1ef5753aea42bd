package route

import (
	"bytes"
	"strings"

	"github.com/pulse-qr/pulse-qr/internal/workstation/route/redact"
)

// MaxOutput is how much of a program's output, and of its errors, is kept.
const MaxOutput = 256 << 10

// Capture keeps the start of a stream, with its secrets blanked.
type Capture struct {
	redactor     *redact.Writer
	kept         bytes.Buffer
	taken, limit int
}

// NewCapture returns a writer for output that may hold these secrets.
func NewCapture(secrets map[string]string) *Capture { return NewCaptureOf(MaxOutput, secrets) }

// NewCaptureOf is NewCapture with another limit than MaxOutput.
func NewCaptureOf(limit int, secrets map[string]string) *Capture {
	c := &Capture{limit: limit}
	c.redactor = redact.NewWriter(&c.kept, secrets)
	return c
}

func (c *Capture) Write(p []byte) (int, error) {
	_, err := c.redactor.Write(p[:min(len(p), max(0, c.limit-c.taken))])
	c.taken = min(c.taken+len(p), c.limit+1)
	return len(p), err
}

// Overflowed reports whether more was written than is kept.
func (c *Capture) Overflowed() bool { return c.taken > c.limit }

// Redacted ends the stream, and returns it up to its limit, with "[secret]" in place of each secret.
func (c *Capture) Redacted() []byte {
	// At a cut, what the redactor holds back may be the start of a secret.
	if !c.Overflowed() {
		_ = c.redactor.Close()
	}
	kept := c.kept.Bytes()
	if c.Overflowed() || len(kept) > c.limit {
		return append(kept[:min(len(kept), c.limit)], "\n[the rest was cut off]\n"...)
	}
	return kept
}

// Redact blanks the secrets in one text, such as an error's.
func Redact(text string, secrets map[string]string) string {
	var out strings.Builder
	redactor := redact.NewWriter(&out, secrets)
	_, _ = redactor.Write([]byte(text))
	_ = redactor.Close()
	return out.String()
}
