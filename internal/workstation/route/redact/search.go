package redact

import "bytes"

// node is a place in a tree of the texts to look for.
type node struct {
	edges []byte
	next  []*node
	ends  bool // a whole text leads here
}

func (n *node) follow(b byte) *node {
	if i := bytes.IndexByte(n.edges, b); i >= 0 {
		return n.next[i]
	}
	return nil
}

// longestPiece bounds the tree's depth, and with it the work for each byte and what is held back.
const longestPiece = 64

// add enters a text, a long one in pieces.
func (n *node) add(text string) {
	for len(text) > longestPiece {
		n.add(text[:longestPiece])
		text = text[min(longestPiece-1, len(text)-longestPiece):]
	}
	for _, b := range []byte(text) {
		next := n.follow(b)
		if next == nil {
			next = &node{}
			n.edges, n.next = append(n.edges, b), append(n.next, next)
		}
		n = next
	}
	n.ends = true
}

// search follows every text that may be under way in a stream.
type search struct {
	root  *node
	found func(from, to int)

	open []attempt // the oldest first
	last int       // where the last step ended
}

type attempt struct {
	at    *node
	from  int
	steps int
}

func (s *search) step(u unit) {
	s.open, s.last = append(s.open, attempt{at: s.root, from: u.from}), u.to
	alive := s.open[:0]
	for _, a := range s.open {
		next := a.at.follow(u.value)
		if next == nil {
			continue
		}
		if next.ends {
			s.found(a.from, u.to)
		}
		if len(next.edges) > 0 {
			alive = append(alive, attempt{next, a.from, a.steps + 1})
		}
	}
	s.open = alive
}

// skip passes over a unit that does not count, unless there have been too many in a row.
func (s *search) skip(u unit) {
	const widestGap = 256
	if u.to-s.last > widestGap {
		s.open = s.open[:0]
	}
}

// furthest returns how many units the oldest open attempt has matched.
func (s *search) furthest() int {
	if len(s.open) == 0 {
		return 0
	}
	return s.open[0].steps
}

// earliest returns where the oldest open attempt began, if that is before limit.
func (s *search) earliest(limit int) int {
	if len(s.open) == 0 {
		return limit
	}
	return min(limit, s.open[0].from)
}
