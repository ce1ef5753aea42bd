package qrwire

import "bytes"

// Padding prepares bytes for encryption. It compresses them, which is no use afterwards, and then fills them
// up, so that their length says little of their content.
type Padding struct {
	// The padded length plus Overhead is a multiple of Step. The step doubles until there are at most 64,
	// so a long content grows by at most a thirty-second.
	Step, Overhead int
	// Limit is the longest content. Padding never goes past what that needs.
	Limit int
}

// Pad returns content compressed if that is shorter, then a mark, then zeros.
func (p Padding) Pad(content []byte) []byte {
	const mostSteps = 64
	body, step := bodyOf(content), p.Step
	for len(body)+p.Overhead > mostSteps*step {
		step *= 2
	}
	size := min(ceilDiv(len(body)+p.Overhead, step)*step-p.Overhead, p.Limit+1)
	return append(body, make([]byte, max(size-len(body), 0))...)
}

// Unpad undoes Pad. It fails for a content of over Limit bytes.
func (p Padding) Unpad(padded []byte) (content []byte, ok bool) {
	return contentOf(bytes.TrimRight(padded, "\x00"), p.Limit)
}
