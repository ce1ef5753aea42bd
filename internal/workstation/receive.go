package workstation

import (
	"cmp"
	"errors"
	"slices"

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

// quiet wraps a refusal that is not worth showing.
type quiet struct{ *gate.Refusal }

func (q quiet) Unwrap() error { return q.Refusal }

// Receive takes the text of one code, from the camera or from a scanner that types.
func (w *Workstation) Receive(text string) (verdict Verdict) {
	if !qrwire.Ours(text) {
		return Verdict{}
	}
	_ = w.loop.Do(func() error {
		if err := w.receive(text); err != nil {
			verdict = Verdict{State: gate.StateOf(err), Reason: err.Error(), At: w.now()}
			if refusal, ok := errors.AsType[*gate.Refusal](err); ok {
				verdict.Reason = refusal.Reason
			}
			_, verdict.Quiet = errors.AsType[quiet](err)
			w.verdict = verdict
		}
		return nil
	})
	return verdict
}

func (w *Workstation) receive(text string) error {
	if err := w.checkUnlocked(); err != nil {
		return err
	}
	m, err := w.inbox.Add(text, w.config.Uptime())
	if m == nil {
		return err
	}
	if answer, ok := m.(*message.Answer); ok {
		return w.receiveAnswer(answer)
	}
	if w.gate == nil {
		return ErrUnpaired
	}
	switch m := m.(type) {
	case *message.Approval:
		return w.receiveApproval(m)
	case *message.Denial:
		return w.receiveDenial(m)
	case *message.Enrolment:
		return w.receiveEnrolment(m)
	case *message.Revocation:
		if m.Executor != message.HintOf(w.keys.executor.ID()) {
			return errors.New("this revoke is for another workstation; show it there")
		}
		// The phone needs a hear for its acknowledgement, or another try at the write.
		w.lookFor(receiptLife)
		return w.applyRevokes(m.Revokes)
	}
	return nil // a workstation's own kind of code, such as a reflection
}

func (w *Workstation) receiveApproval(m *message.Approval) error {
	if err := w.applyRevokes(m.Revokes); err != nil {
		return err
	}
	r := w.current
	if r == nil || r.stage == Signing || !m.Answers(r.challenge) {
		return w.receiveLateApproval(m)
	}
	approval := m.Rebuild(r.policy, r.challenge)
	switch {
	case approval.Pulse.Failing():
		return w.accept(approval.Pulse)
	case r.stage == Dispatching:
		return nil // a renewed pulse would fence the very act that it approves
	case pulse.Verify(w.keys.owner, approval.Permit) != nil:
		return &gate.Refusal{State: pulse.Forged, Reason: "this approval is not the paired phone's for this act; approve it on that phone"}
	}
	if err := w.accept(approval.Pulse); err != nil {
		return err
	}
	if w.now()+margin > min(approval.Pulse.Deadline(), approval.Permit.ExpiresAt, r.challenge.ExpiresAt) {
		return &gate.Refusal{State: pulse.Silent, Reason: "too little of the approval's time is left; hold it up for the next pulse, or approve again"}
	}
	w.dispatch(r, approval)
	return quiet{&gate.Refusal{State: pulse.Live, Reason: "a fresh pulse, and the owner's permit for this exact act"}}
}

// accept returns nil if p leaves its ticket LIVE.
func (w *Workstation) accept(p pulse.Pulse) error {
	err := w.gate.Accept(p.TicketHash, p)
	if w.leases[p.TicketHash] == nil {
		return err
	}
	w.refreshLease(p.TicketHash)
	if errors.Is(err, gate.ErrReplayed) {
		return quiet{gate.ErrReplayed} // a camera sees each frame many times
	}
	return cmp.Or(err, w.leases[p.TicketHash].Check(w.now()))
}

// receiveLateApproval explains an approval for no open challenge. Only a failed heartbeat in it still counts.
func (w *Workstation) receiveLateApproval(m *message.Approval) error {
	i := slices.IndexFunc(w.answered, func(a answered) bool { return m.Answers(a.challenge) })
	if i < 0 {
		reason := "this approval is for a request that is not open here; scan this screen with the phone again"
		if m.Session != w.session[0] {
			reason = "this approval is for an earlier session or another workstation; scan this screen with the phone again"
		}
		return &gate.Refusal{State: pulse.Silent, Reason: reason}
	}
	old := w.answered[i]
	if p := m.Rebuild(old.policy, old.challenge).Pulse; p.Failing() {
		_ = w.accept(p) // the verdict below explains more
	}
	if lease := w.leases[old.challenge.TicketHash]; lease != nil && lease.Over(w.now()) != nil {
		return lease.Over(w.now())
	}
	if old.consumed {
		return quiet{&gate.Refusal{State: pulse.Used, Reason: "this approval was already used; each act needs its own"}}
	}
	return &gate.Refusal{State: pulse.Silent, Reason: "this approval came after its request had ended; the delegate must ask again"}
}

func (w *Workstation) receiveDenial(m *message.Denial) error {
	hinted := func(challenge pulse.Challenge) bool { return m.Challenge == message.HintOf(pulse.HashOf(challenge)) }
	r := w.current
	if r == nil || !hinted(r.challenge) {
		if slices.ContainsFunc(w.answered, func(a answered) bool { return hinted(a.challenge) && !a.consumed }) {
			return nil
		}
		return errors.New("this denial is for a request that is not open here")
	}
	denial := m.Rebuild(r.policy, r.challenge)
	// USED is an authentic denial that came after the consume. It still stops an act that has not started.
	if err := w.gate.Deny(r.challenge, denial); err != nil && gate.StateOf(err) != pulse.Used {
		return err
	}
	if r.denial.Store(&denial); r.stage != Dispatching {
		w.finish(r, denied)
	}
	return nil
}

var denied = Reply{Outcome: outcome.Denied, Reason: "the owner denied this act; do not ask for it again without their say"}
