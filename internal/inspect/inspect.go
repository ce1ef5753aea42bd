// Package inspect answers the read-only inspection contract, a line for a line.
package inspect

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"

	"github.com/go-json-experiment/json"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/pulse-qr/pulse-qr/gate"
	"github.com/pulse-qr/pulse-qr/pulse"
)

// MaxLineBytes leaves room for three objects past their own limit.
const MaxLineBytes = 4 << 20

// Verdict is one line of output.
type Verdict struct {
	State  pulse.State `json:"state"`
	Reason string      `json:"reason"`
}

// Lines writes a verdict for each line that is not blank.
func Lines(in io.Reader, out io.Writer) error {
	lines := bufio.NewScanner(transform.NewReader(in, unicode.BOMOverride(transform.Nop)))
	lines.Buffer(nil, MaxLineBytes)
	for lines.Scan() {
		if len(bytes.TrimSpace(lines.Bytes())) == 0 {
			continue
		}
		text, err := json.Marshal(judge(lines.Bytes()))
		if err != nil {
			return err
		}
		if _, err := out.Write(append(text, '\n')); err != nil {
			return err
		}
	}
	if errors.Is(lines.Err(), bufio.ErrTooLong) {
		return fmt.Errorf("a line is over the limit of %d bytes", MaxLineBytes)
	}
	return lines.Err()
}

func judge(line []byte) Verdict {
	inspection, err := parse(line)
	if err != nil {
		return Verdict{pulse.Forged, fmt.Sprintf("the line is not an inspection: %+q", err.Error())}
	}
	if refusal, refused := errors.AsType[*gate.Refusal](gate.Inspect(inspection)); refused {
		return Verdict{refusal.State, refusal.Reason}
	}
	return Verdict{pulse.Live, "a fresh, unused lease; an act would still need its permit"}
}

func parse(line []byte) (gate.Inspection, error) {
	// A misspelt or missing "revoked" must not read as false.
	var in struct {
		gate.Inspection
		Schema    string `json:"schema"`
		Name      any    `json:"name"`
		Expect    any    `json:"expect"`
		Revoked   *bool  `json:"revoked"`
		Used      *bool  `json:"used"`
		HighWater *int64 `json:"highWater"`
	}
	switch err := json.Unmarshal(line, &in, json.RejectUnknownMembers(true)); {
	case err != nil:
		return gate.Inspection{}, err
	case in.Schema != gate.InspectSchema:
		return gate.Inspection{}, fmt.Errorf("its schema must be %s", gate.InspectSchema)
	case in.Revoked == nil || in.Used == nil || in.HighWater == nil:
		return gate.Inspection{}, errors.New("it needs revoked, used and highWater")
	}
	in.Inspection.Revoked, in.Inspection.Used, in.Inspection.HighWater = *in.Revoked, *in.Used, *in.HighWater
	return in.Inspection, nil
}
