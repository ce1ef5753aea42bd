package phone

import (
	"cmp"

	"github.com/pulse-qr/pulse-qr/internal/act/outcome"
)

// Ending says in plain words how an act ended, as far as this phone knows.
type Ending struct {
	Kind        EndingKind
	Title, Text string
}

// EndingKind lets a screen choose an icon for an Ending.
type EndingKind int

// The ways in which an act can have ended.
const (
	Unanswered EndingKind = iota
	CarriedOut
	ActFailed
	EffectUnknown
	OwnerDenied
	GateRefused
	NoReceipt // approved, and the phone has not seen what came of it
	Running   // started, and not ended when the workstation was last scanned
)

// endingOf takes the receipt's outcome, which is empty if none was scanned, and what the owner did.
// Without a receipt, it never guesses whether an approved act ran.
func endingOf(receipt outcome.Outcome, approved, denied bool) Ending {
	switch {
	case receipt == outcome.Allow:
		return Ending{CarriedOut, "Carried out", "The workstation has signed that it did this."}
	case receipt == outcome.Pending:
		return Ending{Running, "Running",
			"The workstation has signed that it is running this. Keep it in view, or scan it later, for the receipt."}
	case receipt == outcome.Failed:
		return Ending{ActFailed, "It failed",
			"The workstation tried, and its program reported a failure. Look there before asking again."}
	case receipt == outcome.Unknown:
		return Ending{EffectUnknown, "Outcome unknown",
			"It may or may not have taken effect, and will not be run again. Check before asking again."}
	case receipt == outcome.Denied, receipt == "" && denied && !approved:
		return Ending{OwnerDenied, "Denied", "Nothing was done."}
	case receipt != "":
		return Ending{GateRefused, "Not carried out", cmp.Or(refusals[receipt], "The workstation refused it.")}
	case approved:
		return Ending{NoReceipt, "Approved, no receipt",
			"This phone does not know if it was carried out. " +
				"The workstation's screen says, and shows a receipt to scan."}
	}
	return Ending{Unanswered, "No longer waiting", "The request has ended without your approval. Nothing was done."}
}

var refusals = map[outcome.Outcome]string{
	outcome.Silent:    "No approval reached the workstation in time.",
	outcome.Used:      "The ticket's budget or uses are spent.",
	outcome.Expired:   "The ticket has run out.",
	outcome.Revoked:   "The ticket is revoked.",
	outcome.Forged:    "The workstation could not verify the approval.",
	outcome.Withdrawn: "The request was withdrawn.",
	outcome.Stopped:   "The workstation was stopped.",
	outcome.Error:     "The workstation had a fault before it could act.",
}
