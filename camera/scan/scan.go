// Package scan reads QR codes from gray camera frames.
package scan

import (
	"image"
	"slices"
)

// Scanner reads consecutive frames of one camera. It is not safe for concurrent use.
type Scanner struct {
	// Wanted, if set, makes Scan look past other codes until it reads a wanted
	// one, and follow that one. If nil, Scan reports every code in view.
	Wanted func(text string) bool

	frame    pyramid
	searcher searcher
	grouper  grouper
	reader   reader
	guesses  []corners

	codes, earlier []code // in this frame, and in the one before
	unsearched     int    // frames since the last search
	patience       int    // failed attempts left in this frame
}

// Result is what one frame showed. The caller may keep it.
type Result struct {
	Texts   []string      // every code read, wanted or not
	Outline []image.Point // the four corners of the code found, read or not; nil if none
	Advice  Advice        // why nothing was read, if the scanner can tell
}

// New returns a scanner that has seen no frame.
func New() *Scanner { return &Scanner{} }

// Reset forgets earlier frames.
func (s *Scanner) Reset() { s.codes = s.codes[:0] }

// searchEvery is how many frames a second code may go unnoticed while one is followed.
const searchEvery = 10

// Scan reads one frame, and keeps no reference to it.
func (s *Scanner) Scan(frame *image.Gray) Result {
	s.codes, s.earlier = s.earlier[:0], s.codes
	if frame == nil || min(frame.Rect.Dx(), frame.Rect.Dy()) < smallestCode {
		return Result{}
	}
	s.frame.load(frame)
	defer func() { s.frame.planes[0].pix = nil }()
	s.searcher.found, s.searcher.read = s.searcher.found[:0], s.searcher.read[:0]
	s.patience = 12

	for i := range s.earlier {
		s.follow(&s.earlier[i])
	}
	s.unsearched++
	if s.unsearched >= searchEvery || !s.satisfied() || len(s.codes) < len(s.earlier) {
		s.unsearched = 0
		s.discover()
	}
	return s.result()
}

func (s *Scanner) wants(c code) bool {
	return c.text != "" && (s.Wanted == nil || s.Wanted(c.text))
}

func (s *Scanner) satisfied() bool { return slices.ContainsFunc(s.codes, s.wants) }

func (s *Scanner) result() (r Result) {
	for _, c := range s.codes {
		if c.text != "" {
			r.Texts = append(r.Texts, c.text)
		}
	}
	if len(s.codes) > 0 {
		shown := s.codes[max(0, slices.IndexFunc(s.codes, s.wants))]
		r.Outline = make([]image.Point, 4)
		for i, corner := range shown.outline {
			r.Outline[i] = image.Pt(int(corner.x+0.5), int(corner.y+0.5))
		}
	}
	return r
}
