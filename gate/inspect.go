package gate

import (
	"cmp"

	"github.com/pulse-qr/pulse-qr/pulse"
)

// InspectSchema is the version of the read-only contract that [Inspect] answers.
const InspectSchema = "PULSE-QR-1/inspect"

// Inspection describes an executor, and a pulse arriving there. Ticket, Policy
// and Pulse are wire text.
type Inspection struct {
	IssuerPublicKey   pulse.PublicKey `json:"issuerPublicKey"`
	Executor          pulse.Hash      `json:"executor"`
	AcceptTestSensors bool            `json:"acceptTestSensors"`
	Ticket            string          `json:"ticket"`
	Policy            string          `json:"policy"`
	// Pulse is nil if none has arrived.
	Pulse   *string      `json:"pulse"`
	Session pulse.Nonce  `json:"session"`
	Now     pulse.Millis `json:"now"`
	// HighWater is the counter mark before this pulse, and Used says that it was then consumed.
	HighWater int64 `json:"highWater"`
	Used      bool  `json:"used"`
	Revoked   bool  `json:"revoked"`
}

// Inspect returns nil if the lease would be LIVE, and else the [*Refusal]. It
// uses a gate's own rules, but has no state, and never authorises an act.
func Inspect(in Inspection) error {
	trust := trust{in.Executor, in.IssuerPublicKey, in.AcceptTestSensors}
	ticket, ticketErr := parse[pulse.Ticket]("ticket", in.Ticket)
	policy, policyErr := parse[pulse.Policy]("policy", in.Policy)
	terms := Terms{ticket, policy}
	if err := cmp.Or(ticketErr, policyErr, trust.checkTerms(terms)); err != nil {
		return err
	}
	lease := Lease{Terms: terms, Revoked: in.Revoked, PulseUsed: in.Used, Session: in.Session}
	if in.Pulse == nil {
		return lease.Check(in.Now)
	}
	p, err := parse[pulse.Pulse]("pulse", *in.Pulse)
	lease.Pulse = &p
	return cmp.Or(lease.Over(in.Now), err, trust.checkPulse(terms, p),
		checkNewest(p, in.HighWater, in.Session, in.Now), lease.Check(in.Now))
}

func parse[T pulse.Object](what, wire string) (T, error) {
	object, err := pulse.Parse[T]([]byte(wire))
	if err != nil {
		return object, forged(what, err)
	}
	return object, nil
}
