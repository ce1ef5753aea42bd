package phoneui

import "fyne.io/fyne/v2"

// stroke follows one finger, or the mouse, from where it came down on a slider.
//
// Fyne's mobile canvas gives a dragged widget the moves of every finger, without saying whose they are, and reports
// no cancelled touch. So a move counts only if it starts exactly where this finger was.
type stroke struct {
	byFinger bool
	// from and at are on the slider.
	from, at fyne.Position
	// reported is where Fyne last said the finger was. On a phone that is off by the drag's first step.
	reported fyne.Position
}

func newStroke(from fyne.Position, byFinger bool) *stroke {
	return &stroke{byFinger: byFinger, from: from, at: from, reported: from}
}

// follow takes a move if it is this finger's, and reports whether it was.
func (s *stroke) follow(e *fyne.DragEvent, track fyne.Size) bool {
	start := e.Position.Subtract(e.Dragged)
	// Each finger that comes down makes Fyne begin the drag anew. Off the track that could be a later touch.
	onTrack := s.at.Y >= 0 && s.at.Y <= track.Height
	if !samePlace(start, s.reported) && (!onTrack || !samePlace(start.Subtract(e.Dragged), s.at)) {
		return false
	}
	s.at, s.reported = s.at.Add(e.Dragged), e.Position
	return true
}

// samePlace allows for rounding, and for less than a pixel.
func samePlace(a, b fyne.Position) bool { return abs(a.X-b.X)+abs(a.Y-b.Y) < 0.1 }

func abs(x float32) float32 { return max(x, -x) }

// isMomentum tells the moves that Fyne makes up after a flick, which alone have a place on the screen.
func isMomentum(e *fyne.DragEvent) bool { return !e.AbsolutePosition.IsZero() }
