// Package glossary explains the words on both apps' chips, and holds the caveats that their help shows.
package glossary

import (
	"regexp"

	"github.com/pulse-qr/pulse-qr/internal/act/heartbeat"
	"github.com/pulse-qr/pulse-qr/internal/act/outcome"
)

const pulseOnly = "The ticket asks for no heartbeat. Each approval still needs the phone's signed pulse, " +
	"which lasts five seconds. That does not prove that a person is holding the phone."

var meanings = map[string]string{
	heartbeat.Mode(false): pulseOnly,
	heartbeat.Mode(true):  "Each approval also needs a heart rate within the ticket's range. " + heartbeat.Caveat,
	"PRACTICE":            "This route only pretends. No real money moves, and nothing is sent.",

	outcome.Denied.Words():     "The owner said no, and nothing ran.",
	outcome.Withdrawn.Words():  "The request ended before anything ran: its sender gave up, or the gate restarted.",
	outcome.Pending.Words():    "It was approved, and has started. Its outcome is not known yet.",
	outcome.Paired.Words():     "The workstation takes approvals from this phone alone.",
	outcome.Enrolled.Words():   "The owner gave a delegate a ticket to ask. Each act still needs their approval.",
	outcome.Configured.Words(): "The operator changed how the workstation is set up.",

	"Ready":                 "A delegate may ask. Each act still needs the owner's approval on the phone.",
	"Approved":              "The owner said yes. Only the workstation's receipt says whether it was carried out.",
	"Waiting for the owner": "Nothing runs until the owner has read this act on the phone, and approved it.",
	"Not paired":            "No phone can approve acts here yet, so every request is refused.",
	"Pairing":               "The phone and the workstation are learning each other's keys.",
	"New ticket":            "A ticket says what a delegate may ask for, how much, and until when.",
}

// Jargon matches the specification's words, which no screen but the lab's may show.
func Jargon() *regexp.Regexp {
	return regexp.MustCompile(`(?i:\b(leases?|permit(s|ted)?|dispatch\w*|mend(s|ed|ing)?|its word)\b)|` +
		`\b(LIVE|SILENT|USED|EXPIRED|REVOKED|FORGED|ALLOW|FAILED|UNKNOWN|DENIED|REFUSED|WITHDRAWN|STOPPED|ENROLLED)\b`)
}

// Explain says what a chip's text means, or returns "" if there is nothing to add.
func Explain(chip string) string { return meanings[chip] }

// Topic is one entry of the help.
type Topic struct{ Title, Text string }

// Limits are what owners and operators should know of every approval.
var Limits = []Topic{
	{"One approval, one act", "An approval covers exactly what the owner read, once. " +
		"“Done” means that the workstation's gate let it through, and it succeeded. It is not legal authority."},
	{"What a scan proves", "A scan proves neither presence nor distance: " +
		"a code can be filmed and passed on. Approve only what you expect."},
	{heartbeat.Mode(false), pulseOnly},
}
