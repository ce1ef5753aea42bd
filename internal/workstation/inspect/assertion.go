package inspect

import (
	"errors"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/pulse-qr/pulse-qr/gate"
	"github.com/pulse-qr/pulse-qr/pulse"
)

// AssertionSchema names the contract on whether an approval has the assertion that its owner's pairing demands.
const AssertionSchema = "PULSE-QR-1/inspect-assertion"

func judgeAssertion(line []byte) Verdict {
	var in struct {
		Schema    string            `json:"schema"`
		Passkey   *pulse.Credential `json:"passkey"`
		Challenge *pulse.Hash       `json:"challengeHash"`
		Assertion *pulse.Assertion  `json:"assertion"`
		Name      jsontext.Value    `json:"name"`
		Expect    jsontext.Value    `json:"expect"`
	}
	if err := json.Unmarshal(line, &in, json.RejectUnknownMembers(true)); err != nil {
		return notAnInspection(err)
	}
	if in.Challenge == nil || in.Passkey == nil || in.Passkey.IsZero() {
		return notAnInspection(errors.New("it needs passkey and challengeHash"))
	}
	if err := gate.CheckAssertion(*in.Passkey, *in.Challenge, in.Assertion); err != nil {
		return Verdict{pulse.Forged, err.Error()}
	}
	return Verdict{pulse.Live, "the passkey verified its user for this challenge; an act would still need its permit"}
}
