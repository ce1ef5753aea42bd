package pulse

import "net/url"

// MaxReason is the most bytes in a denial's reason.
const MaxReason = 120

// Words is text in any script. Signed text is ASCII, so there it is encoded as in a URL's query.
type Words string

// MarshalText implements encoding.TextMarshaler.
func (w Words) MarshalText() ([]byte, error) { return []byte(url.QueryEscape(string(w))), nil }

// UnmarshalText implements encoding.TextUnmarshaler.
func (w *Words) UnmarshalText(text []byte) error {
	words, err := url.QueryUnescape(string(text))
	*w = Words(words)
	return err
}
