package message

import (
	"github.com/pulse-qr/pulse-qr/internal/link/codec"
	"github.com/pulse-qr/pulse-qr/pulse"
)

// Listing shows every act that waits for the owner, most often just one.
type Listing struct{ Acts []*Challenge }

// Place says which request a challenge is for.
type Place struct {
	// Serial numbers the request. It stays the same under a fresh challenge.
	Serial int
	// The request is at Position, from 1, in a group of Size that runs in order. Both are 0 outside a group.
	// Group is the same for all of its acts.
	Group, Position, Size int
}

// Follows reports whether this act runs only after the other has succeeded.
func (p Place) Follows(other Place) bool {
	return p.Group == other.Group && other.Position > 0 && p.Position > other.Position
}

// Tag is what a hear names as open. So the hear vouches that no act is left
// out, and for all that the acts' own signatures do not.
func (m *Listing) Tag() pulse.Tag {
	c := layout{Codec: codec.NewWriter(kindListing)}
	for _, act := range m.Acts {
		act.walkName(&c)
	}
	return pulse.Sum(c.Bytes()).Tag()
}

// ExpiresAt is when the last of its challenges lapses.
func (m *Listing) ExpiresAt() (last pulse.Millis) {
	for _, act := range m.Acts {
		last = max(last, act.challenge.ExpiresAt)
	}
	return last
}

func (*Listing) kind() byte { return kindListing }

func (m *Listing) walk(c *layout) {
	codec.List(c.Codec, &m.Acts, MaxListed, func(act **Challenge) {
		if c.Reading() {
			*act = new(Challenge)
		}
		(*act).walk(c)
	})
	c.Require(len(m.Acts) > 0)
}

// boolean writes set as a byte, or returns what was written. Unlike a flag, each act of a listing has its own.
func (c *layout) boolean(set bool) bool {
	n := 0
	if set {
		n = 1
	}
	codec.Number(c.Codec, &n, 1)
	return n == 1
}
