package display

import (
	"errors"
	"time"

	"github.com/pulse-qr/pulse-qr/qrwire"
)

// walls shows a subject twice over: as walls, and one code at a time for a screen that has no room for those.
type walls struct {
	many, one *qrwire.WallSender
	hear      qrwire.Frame // the latest, until one has shown it
	alone     qrwire.Frame
	aloneFor  time.Duration // how much longer
}

func newWalls(message []byte, bulks []*qrwire.Bulk) (*walls, error) {
	many, manyErr := qrwire.NewWallSender(message, bulks...)
	one, oneErr := qrwire.NewWallSender(message, bulks...)
	if err := errors.Join(manyErr, oneErr); err != nil {
		return nil, err
	}
	return &walls{many: many, one: one}, nil
}

func (w *walls) insert(hear qrwire.Frame) {
	w.many.Insert(hear)
	w.hear = hear
}

func (w *walls) next() (*qrwire.Wall, qrwire.Frame) {
	if w.aloneFor <= 0 {
		if w.one.RoundIsDue() && w.hear.Text != "" {
			w.one.Insert(w.hear)
			w.hear = qrwire.Frame{}
		}
		single := w.one.Next()
		w.alone, w.aloneFor = qrwire.Frame{Text: single.Texts[0], Hold: single.Hold, White: single.White}, single.Hold
	}
	wall := w.many.Next()
	w.aloneFor -= wall.Hold
	return wall, w.alone
}
