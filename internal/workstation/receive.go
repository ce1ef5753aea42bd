package workstation

import (
	"errors"
	"strings"

	"github.com/pulse-qr/pulse-qr/gate"
	"github.com/pulse-qr/pulse-qr/internal/act/outcome"
	"github.com/pulse-qr/pulse-qr/internal/link/message"
	"github.com/pulse-qr/pulse-qr/pulse"
	"github.com/pulse-qr/pulse-qr/qrwire"
)

// margin is the least time that every deadline must have left for an approval
// to be consumed. With less, the act could lapse after its budget is spent.
const margin pulse.Millis = 500

// Verdict is what the workstation made of a scanned code. It is zero for a
// foreign code, a part of a message, and a message with nothing to remark.
type Verdict struct {
	// State is the gate's word, or empty if the code never reached the gate.
	State  pulse.State
	Reason string
	// Quiet marks a verdict that is no fault, such as an approval still in view after its act.
	Quiet bool
	At    pulse.Millis
}

// Words heads a verdict that is shown as a notice.
func (v Verdict) Words() string {
	switch {
	case v.State == pulse.Used && strings.Contains(v.Reason, "already"):
		return "Already used"
	case v.State == "", v.State == pulse.Live, strings.Contains(v.Reason, "heartbeat"):
		return "Not accepted"
	}
	return outcome.Outcome(v.State).Words()
}

// quiet wraps a verdict that is no fault, so that no notice is shown for it.
type quiet struct{ *gate.Refusal }

func (q quiet) Unwrap() error { return q.Refusal }

func newRefusal(state pulse.State, reason string) *gate.Refusal {
	return &gate.Refusal{State: state, Reason: reason}
}

// The verdicts on an approval. The first two are the good ones, and travel as errors like the rest.
var (
	accepted        = quiet{newRefusal(pulse.Live, "a fresh pulse, and the owner's approval of this exact act")}
	permitKept      = quiet{newRefusal(pulse.Live, "the owner's approval, for an act that waits for those before it")}
	errAlreadyUsed  = quiet{newRefusal(pulse.Used, "this approval was already used; each act needs its own")}
	errNotTheOwners = newRefusal(pulse.Forged,
		"this approval is not the paired phone's for this act; approve it on that phone")
	errTooLittleTime = newRefusal(pulse.Silent,
		"too little of the approval's time is left; hold it up for the next pulse, or approve again")
	errRequestEnded = newRefusal(pulse.Silent,
		"this approval came after its request had ended; the delegate must ask again")
	errNotOpen = newRefusal(pulse.Silent,
		"this approval is for a request that is not open here; scan this screen with the phone again")
	errOtherSession = newRefusal(pulse.Silent,
		"this approval is for an earlier session or another workstation; scan this screen with the phone again")
)

var errNotFromThePhone = newRefusal(pulse.Forged,
	"this code is from another phone, or for another workstation; scan this screen with the paired phone")

// Receive takes the text of one code, from the camera or from a scanner that types.
func (w *Workstation) Receive(text string) (verdict Verdict) {
	if !qrwire.Ours(text) {
		return Verdict{}
	}
	err := w.whenUnlocked(func(u *unlocked) error {
		if err := u.receive(text); err != nil {
			u.verdict = verdictOn(err, u.config.now())
			verdict = u.verdict
		}
		return nil
	})
	if err != nil {
		return verdictOn(err, w.config.now())
	}
	return verdict
}

func verdictOn(err error, now pulse.Millis) Verdict {
	verdict := Verdict{Reason: err.Error(), At: now}
	if refusal, ok := errors.AsType[*gate.Refusal](err); ok {
		verdict.State, verdict.Reason = refusal.State, refusal.Reason
	}
	_, verdict.Quiet = errors.AsType[quiet](err)
	return verdict
}

func (u *unlocked) receive(text string) error {
	m, err := u.inbox.Add(text, u.config.Uptime())
	if m == nil {
		return err
	}
	if answer, ok := m.(*message.Answer); ok {
		return u.receiveAnswer(answer)
	}
	if u.paired == nil {
		return ErrUnpaired
	}
	if sealed, ok := m.(*message.Sealed); ok {
		if sealed.From == message.HintOf(u.keys.executor.ID()) && !u.paired.channel.Claims(sealed) {
			return nil // a reflection of the monitor
		}
		m, err = u.paired.channel.Open(sealed)
		if err != nil {
			return errNotFromThePhone
		}
	}
	switch m := m.(type) {
	case *message.Approval:
		err := u.receiveApproval(m)
		if _, genuine := errors.AsType[quiet](err); genuine {
			u.sightings.note(u.queue.sittings, u.inbox.Look())
		}
		return err
	case *message.Denial:
		return u.receiveDenial(m)
	case *message.Enrolment:
		return u.receiveEnrolment(m)
	case *message.Revocation:
		if m.Executor != message.HintOf(u.keys.executor.ID()) {
			return errors.New("this revoke is for another workstation; show it there")
		}
		// The phone needs a hear for its acknowledgement, or another try at the write.
		u.monitor.keepLooking(u.config.Uptime() + receiptLife)
		return u.applyRevokes(m.Revokes)
	}
	return nil // a workstation's own kind of code, such as a reflection
}
