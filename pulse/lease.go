package pulse

import (
	"errors"
	"fmt"
)

// Binding says who grants, to which executor, under which ticket.
type Binding struct {
	Issuer     Hash `json:"issuer"`
	Executor   Hash `json:"executor"`
	TicketHash Hash `json:"ticketHash"`
}

// Policy says whether a ticket's pulses need a heartbeat. It never changes for a ticket.
type Policy struct {
	Envelope
	Binding
	Heartbeat HeartbeatPolicy `json:"heartbeat"`
}

// HeartbeatPolicy commits to the owner's private band without showing it.
type HeartbeatPolicy struct {
	Mode       string `json:"mode"`
	Source     Source `json:"source"`
	Commitment Hash   `json:"commitment"`
}

// Source is where heartbeat readings come from.
type Source string

// An executor refuses SourceFixture unless it was provisioned for tests.
const (
	SourceNone      Source = "none"
	SourceBluetooth Source = "ble-hr"
	SourceFixture   Source = "fixture"
)

// NewHeartbeatPolicy returns the policy for a source. With SourceNone it is
// PULSE ONLY, and has no commitment.
func NewHeartbeatPolicy(source Source, commitment Hash) HeartbeatPolicy {
	if source == SourceNone {
		return HeartbeatPolicy{Mode: "off", Source: source}
	}
	return HeartbeatPolicy{Mode: "required", Source: source, Commitment: commitment}
}

// Required reports whether pulses must carry an observation.
func (h HeartbeatPolicy) Required() bool { return h.Source != SourceNone }

func (Policy) schema() string { return "PULSE-1/policy" }

func (p Policy) check() error {
	h := p.Heartbeat
	switch {
	case h.Source != SourceNone && h.Source != SourceBluetooth && h.Source != SourceFixture:
		return fmt.Errorf("unknown heartbeat source %q", h.Source)
	case h != NewHeartbeatPolicy(h.Source, h.Commitment):
		return errors.New("the heartbeat's mode, source and commitment disagree")
	case h.Required() && h.Commitment == Hash{}:
		return errors.New("a required heartbeat needs a band commitment")
	}
	return nil
}

// Pulse is the owner's signed sign of presence. It lasts one [Window], and allows at most one act.
type Pulse struct {
	Envelope
	Binding
	PolicyHash Hash         `json:"policyHash"`
	Session    Nonce        `json:"session"`
	Counter    int64        `json:"counter"`
	IssuedAt   Millis       `json:"issuedAt"`
	ExpiresAt  Millis       `json:"expiresAt"`
	Heartbeat  *Observation `json:"heartbeat"`
}

// Observation is all that an executor learns of a heartbeat reading.
type Observation struct {
	Passed     bool   `json:"passed"`
	ObservedAt Millis `json:"observedAt"`
	Commitment Hash   `json:"commitment"`
}

// Failing reports whether p carries a heartbeat that did not pass.
func (p Pulse) Failing() bool { return p.Heartbeat != nil && !p.Heartbeat.Passed }

// Deadline is the first instant at which p, or its observation, is too old.
func (p Pulse) Deadline() Millis {
	if p.Heartbeat == nil {
		return p.ExpiresAt
	}
	return min(p.ExpiresAt, p.Heartbeat.ObservedAt+HeartbeatLife)
}

func (Pulse) schema() string { return "PULSE-1" }

func (p Pulse) check() error {
	switch {
	case p.Counter < 1:
		return errors.New("the counter must be positive")
	case p.ExpiresAt != p.IssuedAt+Window:
		return fmt.Errorf("the window must be exactly %d ms", Window)
	}
	return nil
}
