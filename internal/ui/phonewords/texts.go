package phonewords

import (
	"slices"

	"github.com/pulse-qr/pulse-qr/camera"
	"github.com/pulse-qr/pulse-qr/internal/act/glossary"
	"github.com/pulse-qr/pulse-qr/internal/ui/words"
)

// News is a title, and a sentence or two under it.
type News struct{ Title, Text string }

// The news that never changes.
var (
	Welcome = News{"You have the last word",
		"When an agent on your workstation wants to pay, send or sign, you read the exact act here, and decide."}
	Locked   = News{"Pulse QR is locked", "Nothing can be approved until you unlock it."}
	NoCamera = News{"The camera is not working", "Scanning starts by itself once it works."}
	Enrolled = News{"The ticket is active",
		"The workstation has it. When the delegate asks for something, scan the workstation's code."}
	Acknowledged = News{"Revoke acknowledged",
		"The workstation has signed that it stored the revoke. The ticket is ended for good."}
	NoTickets = News{"No tickets yet",
		"A ticket says what a delegate may ask you for. Pair with a workstation to grant one."}
	NoDecisions = News{"No decisions yet", "What you approve or deny is listed here."}

	Help = append(slices.Clip(glossary.Limits), glossary.Topic{
		Title: "If you lose this phone",
		Text:  "Replace the phone on each workstation. That ends every ticket, and keeps its routes and history.",
	})

	// Cameras explains a handset's two.
	Cameras = map[string]News{
		camera.Back: {"In your hand", "The back camera scans. After you approve, turn the phone to the webcam."},
		camera.Front: {"In a stand", "The front camera scans, so nothing is turned. " +
			"Stand the phone where it sees the monitor and the webcam sees it. The screen stays on."},
	}
)

// Explanations, each on one screen.
const (
	SameGroups   = " must show these same six groups:"
	GroupsDiffer = "If any differs, another device has answered. Start again."
	AboutTickets = "With a ticket, a delegate may ask you for these acts. You still approve each one."
	Release      = "Release what unused approvals hold"
	NoTicketYet  = "No ticket yet. Have the workstation propose one."
	HowToRenew   = "To renew it or change its terms, have the workstation propose a new ticket."
	AboutBand    = "The band is yours to choose, in beats a minute, and stays on this phone. " +
		"To change it or turn it off takes a new ticket."
	AboutStraps = "A ticket can ask for your heartbeat with each approval. " +
		"That takes a Bluetooth strap that reports skin contact. Try yours here."
	StrapForgotten = "The strap is not remembered: pick it again after the app has been closed."
)

// Confirmation explains a step that is hard to undo. Label is on the button that takes it.
type Confirmation struct {
	Title, Label string
	Paragraphs   []string
}

// StartAgain comes before Phone.StartAgain.
var StartAgain = Confirmation{"Start again", "Start again with a new key", []string{
	"A key that cannot be unlocked cannot be recovered. Starting again makes a new one.",
	"This app then has no workstations, tickets or history. The old ones are set aside, not deleted.",
	"On each workstation, replace the phone and pair again. Its routes and history stay as they are.",
}}

// Revoke comes before Phone.Revoke.
func Revoke(delegate, workstation string) Confirmation {
	return Confirmation{"Revoke this ticket?", "Revoke for good", []string{
		"This phone will approve nothing more for " + delegate + " on " + words.Isolate(workstation) +
			" under this ticket.",
		"It takes effect at once, and cannot be undone. The delegate would need a new ticket.",
	}}
}

// Unpair comes before Phone.Forget.
func Unpair(workstation string) Confirmation {
	return Confirmation{"Unpair", "Unpair this workstation", []string{
		"This phone will revoke every ticket of " + words.Isolate(workstation) + ", and approve nothing more for it.",
		"Your history stays. To use the workstation again, pair with it anew.",
	}}
}
