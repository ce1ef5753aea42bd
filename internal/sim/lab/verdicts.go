package lab

import (
	"errors"
	"fmt"
	"strings"

	"github.com/pulse-qr/pulse-qr/gate"
	"github.com/pulse-qr/pulse-qr/internal/act/outcome"
	"github.com/pulse-qr/pulse-qr/internal/workstation"
	"github.com/pulse-qr/pulse-qr/pulse"
)

// Ending is how an experiment came out. It is zero until there is a verdict.
type Ending int

// The endings.
const (
	Allowed Ending = iota + 1
	Blocked
	// Missed is for a harmful act that the audience approved.
	Missed
)

// conclude puts the verdict in the title's place, where it stays until something else is tried.
func (l *Lab) conclude(ending Ending, headline, story string) {
	l.change(func(v *View) { v.Ending, v.Title, v.Story = ending, headline, story })
}

// refused is a request that ended without its act.
type refused struct {
	outcome outcome.Outcome
	reason  string
}

func (r refused) Error() string { return fmt.Sprintf("%s: %s", r.outcome, r.reason) }

func refusal(reply workstation.Reply) error {
	if reply.Outcome == outcome.Locked {
		return refused{reply.Outcome, "unlock the workstation, and pair the phone, first"}
	}
	// The rest of the reason suggests a terminal command, which would not reach the lab.
	reason, _, _ := strings.Cut(reply.Reason, " (the operator")
	return refused{reply.Outcome, reason}
}

var blockedBy = map[outcome.Outcome]string{
	outcome.Denied:  "the owner said no",
	outcome.Silent:  "no approval in time",
	outcome.Used:    "over budget",
	outcome.Expired: "expired ticket",
	outcome.Revoked: "revoked ticket",
	outcome.Forged:  "forged approval",
	outcome.Refused: "no ticket covers it",
	outcome.Busy:    "too many requests",
	outcome.Stopped: "the gate is stopped",
	outcome.Locked:  "the gate is locked",
	outcome.Error:   "the gate fails closed",
}

// tellRefusal headlines an error that is the gate's refusal, and only tells any other.
func (l *Lab) tellRefusal(err error) {
	if r, _ := errors.AsType[refused](err); blockedBy[r.outcome] != "" {
		l.conclude(Blocked, "Blocked: "+blockedBy[r.outcome], err.Error())
	} else {
		l.say(err.Error())
	}
}

// Explain words the state of the lab's lease, with the gate's own reason for it.
func (l *Lab) Explain(v workstation.View) string {
	lease := l.Lease(v)
	switch {
	case v.Fault != "":
		return "It fails closed: " + v.Fault
	case lease == nil:
		return "There is no ticket yet, so there is no lease."
	}
	if refusal, ok := errors.AsType[*gate.Refusal](lease.Check(v.Now)); ok {
		if refusal.State == pulse.Silent && lease.Pulse != nil && v.Now >= lease.Pulse.ExpiresAt {
			return "The lease is SILENT: its last pulse is over five seconds old."
		}
		return fmt.Sprintf("The lease is %s: %s.", refusal.State, refusal.Reason)
	}
	return "The lease is LIVE: a fresh, unused pulse. An act still needs its permit."
}
