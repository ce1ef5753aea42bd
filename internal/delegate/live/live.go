// Package live carries a running act's output to a reader that may be slow, or gone.
package live

import (
	"io"
	"iter"
	"slices"
	"sync"
	"unicode/utf8"
)

// largestPiece keeps a piece well within a line of the socket's protocol.
const largestPiece = 64 << 10

// Piece is a part of the output or of the errors. It never ends within a character that is whole in its stream.
type Piece struct {
	IsErrors bool   `json:"isErrors,omitzero"`
	Bytes    []byte `json:"bytes"`
}

// Queue keeps two streams in the order of their writes. A write never waits for
// the reader and never fails, so whoever writes must limit how much.
type Queue struct {
	mu      sync.Mutex
	changed sync.Cond
	pieces  []Piece
	unended map[bool][]byte // by IsErrors: the first bytes of a character
	closed  bool
}

// NewQueue returns an empty queue.
func NewQueue() *Queue {
	q := &Queue{unended: map[bool][]byte{}}
	q.changed.L = &q.mu
	return q
}

// Output returns the writer of one stream.
func (q *Queue) Output() io.Writer { return writer{q, false} }

// Errors returns that of the other.
func (q *Queue) Errors() io.Writer { return writer{q, true} }

type writer struct {
	queue    *Queue
	isErrors bool
}

func (w writer) Write(p []byte) (int, error) {
	w.queue.Add(Piece{w.isErrors, p})
	return len(p), nil
}

// Add copies a piece into the queue, unless that is closed.
func (q *Queue) Add(piece Piece) {
	q.mu.Lock()
	defer q.mu.Unlock()
	if q.closed {
		return
	}
	rest := slices.Concat(q.unended[piece.IsErrors], piece.Bytes)
	for {
		size := wholeCharacters(rest[:min(len(rest), largestPiece)])
		if size == 0 {
			break
		}
		q.push(Piece{piece.IsErrors, rest[:size:size]})
		rest = rest[size:]
	}
	q.unended[piece.IsErrors] = rest
}

// wholeCharacters is the length of text without a character that has only begun at its end.
func wholeCharacters(text []byte) int {
	for at := len(text) - 1; at >= 0 && at > len(text)-utf8.UTFMax; at-- {
		if !utf8.FullRune(text[at:]) {
			return at
		}
	}
	return len(text)
}

func (q *Queue) push(piece Piece) {
	last := len(q.pieces) - 1
	if last >= 0 && q.pieces[last].IsErrors == piece.IsErrors &&
		len(q.pieces[last].Bytes)+len(piece.Bytes) <= largestPiece {
		q.pieces[last].Bytes = append(q.pieces[last].Bytes, piece.Bytes...)
	} else {
		q.pieces = append(q.pieces, piece)
	}
	q.changed.Signal()
}

// Close ends both streams. What is in the queue can still be read.
func (q *Queue) Close() {
	q.mu.Lock()
	defer q.mu.Unlock()
	for _, isErrors := range []bool{false, true} {
		if rest := q.unended[isErrors]; len(rest) > 0 {
			q.push(Piece{isErrors, rest})
		}
	}
	clear(q.unended)
	q.closed = true
	q.changed.Signal()
}

// Pieces yields each piece as it comes, until the queue is closed and empty. It is for one reader.
func (q *Queue) Pieces() iter.Seq[Piece] {
	return func(yield func(Piece) bool) {
		for {
			piece, ok := q.next()
			if !ok || !yield(piece) {
				return
			}
		}
	}
}

func (q *Queue) next() (piece Piece, ok bool) {
	q.mu.Lock()
	defer q.mu.Unlock()
	for len(q.pieces) == 0 {
		if q.closed {
			return piece, false
		}
		q.changed.Wait()
	}
	piece, q.pieces[0] = q.pieces[0], Piece{}
	q.pieces = q.pieces[1:]
	return piece, true
}
