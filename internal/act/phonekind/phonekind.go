// Package phonekind says what a paired phone is, in the words that both sides show.
package phonekind

import "github.com/pulse-qr/pulse-qr/pulse"

// Kind is what a phone tells of itself when it pairs. The pairing code covers it. The zero Kind is the phone app.
type Kind struct {
	Browser bool `json:"browser,omitzero"`
	// Passkey wraps a browser's key, and must vouch for each approval. A browser without one is for practice only.
	Passkey pulse.Credential `json:"passkey,omitzero"`
}

// HasPasskey reports whether approvals carry assertions.
func (k Kind) HasPasskey() bool { return !k.Passkey.IsZero() }

// Name is a few words for a label.
func (k Kind) Name() string {
	switch {
	case k.HasPasskey():
		return "Browser with a passkey, from " + k.Passkey.Origin
	case k.Browser:
		return "Browser without a passkey"
	}
	return "Phone app"
}

// Risk says why this kind of phone is trusted less than the app. It is empty for the app.
func (k Kind) Risk() string {
	switch {
	case k.HasPasskey():
		return "Whoever serves the page can replace it, and the passkey may sync to other devices."
	case k.Browser:
		return "Nothing guards its key, so it is for practice only."
	}
	return ""
}
