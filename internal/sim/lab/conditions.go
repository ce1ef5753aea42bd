package lab

import (
	"fmt"
	"time"
)

// MaxBlur is a radius, in pixels of a 720p picture, at which no frame reads.
const MaxBlur = 16

// remark applies a change of conditions, and shows its title and story unless an experiment is
// showing its own.
func (l *Lab) remark(title, story string, edit func(*View)) {
	l.change(func(v *View) {
		edit(v)
		if !v.Busy {
			v.Title, v.Story, v.Failed, v.Ending = title, story, false, 0
		}
	})
}

// Cover blacks out the webcam, or stops doing so.
func (l *Lab) Cover(covered bool) {
	l.webcam.set(func() { l.webcam.covered = covered })
	title := "The lens is clear"
	story := "An approval that is still on the phone goes through now, since its pulse keeps renewing."
	if covered {
		title = "The lens is covered"
		story = "Ask, and approve. " +
			"No pulse reaches the gate, so the lease stays SILENT and nothing runs. Light is the only link."
	}
	l.remark(title, story, func(v *View) { v.Covered = covered })
}

// Blur smears the webcam's picture by a radius from 0 to MaxBlur.
func (l *Lab) Blur(radius int) {
	l.webcam.set(func() { l.webcam.blur = radius })
	title, story := "The lens is sharp", "One frame is enough for an approval."
	if radius > 0 {
		title, story = fmt.Sprintf("The lens is blurred by %d pixels", radius),
			"Ask, and approve. The phone falls back to coarser codes by itself. "+
				"Blur can delay or stop an approval, but cannot make a wrong one."
	}
	l.remark(title, story, func(*View) {})
}

var skews = []struct {
	by   time.Duration
	says string
}{{90 * time.Second, "90 seconds ahead"}, {-3 * time.Hour, "3 hours behind"}, {0, "right"}}

// SkewClock moves the two clocks apart: the simulated phone's through a few settings or,
// with a real phone, the workstation's ahead.
func (l *Lab) SkewClock() {
	const story = "Ask, and approve: it still works. " +
		"The gate allows no skew, so the phone signs in the workstation's time, which it reads from each code."
	var title string
	l.change(func(v *View) {
		skew := skews[l.skews%len(skews)]
		l.skews++
		if l.options.RealPhone {
			title = fmt.Sprintf("The workstation's clock is %v ahead", l.setClock(v))
		} else {
			l.SetSkew(skew.by)
			title = "The phone's clock is " + skew.says
		}
	})
	l.remark(title, story, func(*View) {})
}

// TurnClockBack sets the workstation's clock an hour behind where it was, or right again.
func (l *Lab) TurnClockBack(back bool) {
	title, story := "The workstation's clock is right again", "The gate carries on by itself, and no ticket was lost."
	if back {
		title, story = "The workstation's clock went back an hour",
			"Ask for a payment. "+
				"An old pulse could look fresh again, so the gate fails closed until the clock is right again."
	}
	l.remark(title, story, func(v *View) {
		v.ClockBack = back
		l.setClock(v)
	})
	l.Workstation.Tick()
}

func (l *Lab) setClock(v *View) (offset time.Duration) {
	if l.options.RealPhone {
		offset = time.Duration(l.skews) * skews[0].by
	}
	if v.ClockBack {
		offset -= time.Hour
	}
	l.SetWorkstationClock(offset)
	return offset
}
