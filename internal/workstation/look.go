package workstation

import (
	"github.com/pulse-qr/pulse-qr/internal/workstation/settings"
	"github.com/pulse-qr/pulse-qr/qrwire"
)

// sightings are how the camera has read the latest approvals, for as long as the phone stayed in view.
type sightings struct {
	sitting int
	tally   qrwire.Tally
	fresh   bool // the tally has grown since keepBestLook
}

func (s *sightings) note(sitting int, look qrwire.Look) {
	if sitting != s.sitting {
		*s = sightings{sitting: sitting}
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
	if best := s.tally.Best(); best != u.settings.Look {
		_ = u.settings.Change(func(s *settings.Settings) { s.Look = best }) // losing it costs only a search
	}
}
