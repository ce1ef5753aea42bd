package document

import (
	"errors"
	"fmt"
	"strings"
	"unicode/utf8"

	"github.com/pulse-qr/pulse-qr/internal/link/codec"
)

// CleanWhy puts a delegate's words on one line, or says why they cannot be shown.
func CleanWhy(why string) (string, error) {
	why = strings.Join(strings.Fields(why), " ")
	switch {
	case !utf8.ValidString(why):
		return "", errors.New("the why is not UTF-8 text")
	case len(why) > MaxCaption:
		return "", fmt.Errorf("the why has %d bytes, and may have %d; say it in a sentence or two",
			len(why), MaxCaption)
	}
	return why, nil
}

// walkWhy codes the list's last member, which is there only if it is not empty.
func (l *List) walkWhy(c *codec.Codec) {
	if c.Reading() && len(c.Bytes()) > 0 || l.Why != "" {
		codec.Text(c, &l.Why, MaxCaption)
		c.Require(utf8.ValidString(l.Why))
	}
}
