package pulse

// Challenge is the executor's statement of one exact act.
type Challenge struct {
	Envelope
	Executor    Hash   `json:"executor"`
	TicketHash  Hash   `json:"ticketHash"`
	Session     Nonce  `json:"session"`
	Nonce       Nonce  `json:"nonce"`
	Route       string `json:"route"`
	PayloadHash Hash   `json:"payloadHash"`
	Amount      int64  `json:"amount"`
	ExpiresAt   Millis `json:"expiresAt"`
	// MayRepeat warns the owner that another request for this very act may have taken effect.
	MayRepeat bool `json:"mayRepeat,omitzero"`
	// DocumentsHash is that of the list of all else that the owner reads of this act, if there is any.
	DocumentsHash Hash `json:"documentsHash,omitzero"`
}

func (Challenge) schema() string { return "PULSE-QR-1/challenge" }

// Request is the delegate's signed confirmation that it asked for a challenge's act.
type Request struct {
	Envelope
	DelegateKey   PublicKey `json:"delegateKey"`
	ChallengeHash Hash      `json:"challengeHash"`
}

func (Request) schema() string { return "PULSE-QR-1/request" }

// SignRequest answers a challenge with the delegate's key.
func SignRequest(delegate Key, challenge Challenge) (Request, error) {
	return Sign(delegate, Request{DelegateKey: delegate.Public(), ChallengeHash: HashOf(challenge)})
}

// Permit is the owner's approval of one challenge. It covers the revokes sent
// with it, so that nobody can deliver it without them.
type Permit struct {
	Envelope
	Binding
	ChallengeHash Hash   `json:"challengeHash"`
	RevokesHash   Hash   `json:"revokesHash"`
	ExpiresAt     Millis `json:"expiresAt"`
}

func (Permit) schema() string { return "PULSE-QR-1/permit" }

// Denial is the owner's refusal of one challenge.
type Denial struct {
	Envelope
	Binding
	ChallengeHash Hash `json:"challengeHash"`
	// Reason is the owner's words for the delegate, if any.
	Reason Words `json:"reason,omitzero"`
}

func (Denial) schema() string { return "PULSE-QR-1/denial" }

// Approval is all that the owner sends for one act.
type Approval struct {
	Permit  Permit
	Pulse   Pulse
	Revokes []Revoke
	// Assertion is nil unless the owner has a passkey.
	Assertion *Assertion
}
