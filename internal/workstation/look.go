package workstation

import (
	"github.com/pulse-qr/pulse-qr/internal/link/message"
	"github.com/pulse-qr/pulse-qr/internal/workstation/settings"
	"github.com/pulse-qr/pulse-qr/qrwire"
)

// sightings are how the camera has read the latest approval, for as long as the phone stayed in view.
type sightings struct {
	challenge message.Hint
	tally     qrwire.Tally
	fresh     bool // the tally has grown since keepBestLook
	// coarseBefore says that the approval before it was read only in parts.
	coarseBefore bool
}

func (s *sightings) note(challenge message.Hint, look qrwire.Look) {
	if challenge != s.challenge {
		*s = sightings{challenge: challenge, coarseBefore: s.tally.Best().Coarse()}
	}
	s.tally.Add(look)
	s.fresh = true
}

// keepBestLook stores where the phone should start next time. No dispatch waits for that write.
func (u *unlocked) keepBestLook() {
	s := &u.sightings
	if !s.fresh || u.queue.dispatching() {
		return
	}
	s.fresh = false
	best := s.tally.Best()
	if best.Coarse() && !u.settings.Look.Coarse() && !s.coarseBefore {
		best = 0 // the owner may only have turned the phone during a run of parts, so search once more
	}
	if best != u.settings.Look {
		_ = u.settings.Change(func(s *settings.Settings) { s.Look = best }) // losing it costs only a search
	}
}
