package pulse

import "errors"

// Band is the owner's inclusive range of beats a minute. It never leaves the phone.
type Band struct {
	Min int `json:"min"`
	Max int `json:"max"`
}

// Check refuses bounds that the sensor's field cannot hold. It is no health advice.
func (b Band) Check() error {
	if b.Min < 1 || b.Min > b.Max || b.Max > 65535 {
		return errors.New("the band needs whole numbers from 1 to 65535, the lower one first")
	}
	return nil
}

// Commitment hides the band behind salt, for a [HeartbeatPolicy].
func (b Band) Commitment(salt Nonce) Hash {
	return HashOf(map[string]any{"schema": "PULSE-1/private-band", "band": b, "salt": salt})
}

// Reading is what the sensor said. It is hashed and dropped, never stored or sent.
type Reading struct {
	BPM        int    `json:"bpm"`
	ObservedAt Millis `json:"observedAt"`
	Contact    bool   `json:"contact"`
}

// ReadingCommitment hides the reading behind p's [Observation]. The reading is
// nil when the sensor had none.
func ReadingCommitment(p Pulse, reading *Reading, salt Nonce) Hash {
	return HashOf(map[string]any{
		"schema": "PULSE-1/private-reading", "ticketHash": p.TicketHash,
		"session": p.Session, "counter": p.Counter, "reading": reading, "salt": salt,
	})
}
