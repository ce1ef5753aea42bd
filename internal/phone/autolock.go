package phone

import (
	"errors"
	"fmt"
	"time"

	"github.com/pulse-qr/pulse-qr/owner"
)

// The owner chooses after how many minutes without a touch the app locks.
const (
	DefaultLockMinutes = 5
	MaxLockMinutes     = 60
)

const (
	lockMinutesKey = "lock-minutes"
	// freshUnlock is how long a handset's unlock is good for approving and granting.
	freshUnlock = time.Minute
	// promptGrace is the time to come back to the front, since an unlock prompt answers before it closes.
	promptGrace = 5 * time.Second
)

// ErrUnlockAgain is a handset's answer to an approval or a grant that comes over a minute
// after its last unlock. The task stays: call Unlock, and then try again.
var ErrUnlockAgain = errors.New("unlock the phone again to sign this")

// place is where the system has put the app.
type place int

const (
	inFront place = iota
	covered       // by a prompt, a call or the app switcher
	away
)

// presence is what decides whether the owner is still there. Its times are uptimes, which count sleep.
type presence struct {
	place       place
	touchedAt   time.Duration
	lockMinutes int
	freshUntil  time.Duration
	prompts     int           // the key store's prompts that are up
	graceUntil  time.Duration // follows the last of them
}

// Touch tells of the owner's finger or key. One that comes too late does not stop the lock.
func (p *Phone) Touch() {
	_ = p.loop.Read(func() error { // no view shows it, and a scroll brings many
		if !p.idledOut() {
			p.presence.touchedAt = p.config.Uptime()
		}
		return nil
	})
}

// SetLockMinutes chooses how long the app stays unlocked without a touch.
func (p *Phone) SetLockMinutes(minutes int) error {
	return p.whenUnlocked(func() error {
		if minutes < 1 || minutes > MaxLockMinutes {
			return fmt.Errorf("choose from 1 to %d minutes", MaxLockMinutes)
		}
		if err := p.state.Save(lockMinutesKey, minutes); err != nil {
			return err
		}
		p.presence.lockMinutes = minutes
		return nil
	})
}

// Cover says that something lies over the app, such as a prompt for a permission. It pauses
// pulses, closes camera and sensor, and forgets every workstation's time. The key stays.
func (p *Phone) Cover() { p.moveTo(covered) }

// Background says that the owner has left the app, which locks it.
func (p *Phone) Background() { p.moveTo(away) }

// Foreground says that the app is in front again.
func (p *Phone) Foreground() { p.moveTo(inFront) }

func (p *Phone) moveTo(next place) {
	p.event(func() {
		p.followOwner() // the process may have been frozen while it was away
		p.presence.place = next
		if next == inFront {
			p.presence.graceUntil = 0
		}
	})
}

// prompt runs a step that may show the system's unlock prompt. That prompt can push the app
// aside, which must not lock it, or each unlock would bring on another.
func (p *Phone) prompt(step func() error) error {
	p.event(func() { p.presence.prompts++ })
	defer p.event(func() {
		p.presence.prompts--
		if p.presence.place != inFront {
			p.presence.graceUntil = p.config.Uptime() + promptGrace
		}
	})
	return step()
}

// followOwner pauses, resumes or locks the phone, by where the app is and when it was last touched.
func (p *Phone) followOwner() {
	at := p.presence
	prompting := at.prompts > 0 || p.config.Uptime() < at.graceUntil
	if p.phase == Ready && (p.idledOut() || at.place == away && !prompting) {
		p.lock()
	}
	// Under its own unlock prompt the app keeps the workstation's time, so that it can sign at once.
	paused := at.place == away || at.place == covered && (!prompting || p.background)
	if paused == p.background {
		return
	}
	p.background = paused
	if paused {
		p.forgetSightings()
	} else if p.phase == Ready {
		p.Strap.Resume()
	}
}

func (p *Phone) idledOut() bool {
	limit := time.Duration(p.presence.lockMinutes) * time.Minute
	return !p.config.Unattended && p.config.Uptime()-p.presence.touchedAt >= limit
}

// checkFreshUnlock comes last before an approval or a grant, so that nobody unlocks for a refusal.
func (p *Phone) checkFreshUnlock() error {
	canAsk := p.config.KeyStore != nil && (!p.kind.Browser || p.kind.HasPasskey())
	if canAsk && !p.config.Unattended && p.config.Uptime() >= p.presence.freshUntil {
		return ErrUnlockAgain
	}
	return nil
}

// forgetSightings drops what the camera and the strap have told. Nothing is signed until both tell it anew.
func (p *Phone) forgetSightings() {
	p.Strap.Pause()
	p.lastHeard, p.pending = nil, nil
	for _, s := range p.stations {
		s.hear, s.anchor = nil, owner.Anchor{}
	}
}
