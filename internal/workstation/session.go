package workstation

import (
	"time"

	"github.com/pulse-qr/pulse-qr/pulse"
)

// clockSlack is above the grain of any platform's clocks, and below a camera's delay.
const clockSlack pulse.Millis = 50

// keepConnected connects a gate that should be connected, and clears a fault that has passed.
func (w *Workstation) keepConnected() {
	if w.gate == nil || w.stopped {
		return
	}
	if w.clockSteppedBack() {
		// The phone's anchor is now ahead of the gate, and only a new session drops it.
		w.session, w.retryAt = pulse.Nonce{}, 0
	}
	switch {
	case w.config.Uptime() < w.retryAt:
	case w.session == pulse.Nonce{}:
		session, err := w.gate.Connect()
		w.session = session
		w.setFault(err)
	case w.fault != nil:
		_, err := w.gate.Now()
		w.setFault(err)
	}
}

// clockSteppedBack also sees a step too small to pass the gate's own mark. It
// reads the uptime twice, so that a pause between readings is not taken for one.
func (w *Workstation) clockSteppedBack() bool {
	uptime := func() pulse.Millis { return pulse.Millis(w.config.Uptime().Milliseconds()) }
	before := uptime()
	now := w.now()
	least, most := now-uptime(), now-before
	stepped := most < w.clockLead-clockSlack
	if stepped || least > w.clockLead {
		w.clockLead = least
	}
	return stepped
}

// setFault records how the store or the clock last answered.
func (w *Workstation) setFault(err error) {
	if w.fault = err; err != nil {
		w.retryAt = w.config.Uptime() + time.Second
	}
}
