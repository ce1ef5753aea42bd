// Package heartbeat words a ticket's heartbeat option, for every screen of both apps.
package heartbeat

// Caveat goes wherever a heartbeat is offered or shown.
const Caveat = "A borrowed watch can pass. A compromised sensor or phone can make readings up. " +
	"It proves neither who you are nor that you are there."

// Mode names what a ticket asks of each approval.
func Mode(required bool) string {
	if required {
		return "HEARTBEAT"
	}
	return "PULSE ONLY"
}
