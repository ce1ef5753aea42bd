package gate

import "github.com/pulse-qr/pulse-qr/pulse"

// CheckAssertion holds an approval to the passkey that was pinned with its owner. With one, there is no
// fallback: the approval is FORGED without its assertion. With none, it must have no assertion either.
// [Gate.Execute] makes this check itself.
func CheckAssertion(pinned pulse.Credential, challenge pulse.Hash, assertion *pulse.Assertion) error {
	switch {
	case pinned.IsZero() && assertion == nil:
		return nil
	case pinned.IsZero():
		return forged("assertion", "the paired phone has no passkey")
	case assertion == nil:
		return forged("approval", "it lacks the assertion of the paired phone's passkey")
	}
	if err := pinned.Verify(challenge, *assertion); err != nil {
		return forged("assertion", err)
	}
	return nil
}
