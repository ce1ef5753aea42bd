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
	// coarseBefore says that the approval before it was read only in parts.
	coarseBefore bool
}

func (s *sightings) note(challenge message.Hint, look qrwire.Look) {
	if challenge != s.challenge {
		*s = sightings{challenge: challenge, coarseBefore: s.tally.Best().Coarse()}
	}
	s.tally.Add(look)
}

// bestLook is where the phone should start next time. It is stored when a hear first tells of it, so that no
// approval waits for the write.
func (u *unlocked) bestLook() qrwire.Look {
	stored, best := u.settings.Look, u.sightings.tally.Best()
	switch {
	case best == 0:
		return stored
	case best.Coarse() && !stored.Coarse() && !u.sightings.coarseBefore:
		best = 0 // the owner may only have turned the phone during a run of parts, so search once more
	}
	if best != stored {
		_ = u.settings.Change(func(s *settings.Settings) { s.Look = best }) // only a hint; the next hear tries again
	}
	return best
}
