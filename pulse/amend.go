package pulse

import "errors"

// CheckAmendment says whether a ticket and its policy may take the place of the ticket that they
// amend. Routes and caps may change, and nothing else. It verifies no signature.
func CheckAmendment(old Ticket, oldPolicy Policy, amended Ticket, policy Policy) error {
	switch {
	case amended.Amends != HashOf(old):
		return errors.New("it amends another ticket")
	case amended.Issuer != old.Issuer || amended.Audience != old.Audience || amended.Delegate != old.Delegate:
		return errors.New("an amendment keeps the owner, the executor and the delegate")
	case amended.IssuedAt != old.IssuedAt || amended.ExpiresAt != old.ExpiresAt:
		return errors.New("an amendment keeps the ticket's dates")
	case policy.Heartbeat != oldPolicy.Heartbeat:
		return errors.New("an amendment keeps the heartbeat policy")
	}
	return nil
}
