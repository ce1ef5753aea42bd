// Package inspect answers the read-only inspection contracts, a line for a line.
// docs/conformance.md defines them.
package inspect

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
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
	lines := bufio.NewReaderSize(transform.NewReader(in, unicode.BOMOverride(transform.Nop)), MaxLineBytes)
	for {
		line, err := lines.ReadSlice('\n')
		var verdict Verdict
		switch {
		case errors.Is(err, bufio.ErrBufferFull):
			verdict = notAnInspection(fmt.Errorf("it reaches the limit of %d bytes", MaxLineBytes))
			for errors.Is(err, bufio.ErrBufferFull) {
				_, err = lines.ReadSlice('\n')
			}
		case len(bytes.Trim(line, " \t\r\n")) > 0:
			verdict = judge(line)
		}
		if err != nil && err != io.EOF {
			return err
		}
		if verdict.State != "" {
			if err := json.MarshalEncode(jsontext.NewEncoder(out), verdict); err != nil {
				return err
			}
		}
		if err == io.EOF {
			return nil
		}
	}
}

func judge(line []byte) Verdict {
	var named struct {
		Schema string `json:"schema"`
	}
	_ = json.Unmarshal(line, &named) // each contract refuses a line that does not parse
	switch named.Schema {
	case DocumentsSchema:
		return judgeDocuments(line)
	case AssertionSchema:
		return judgeAssertion(line)
	}
	inspection, err := parse(line)
	if err != nil {
		return notAnInspection(err)
	}
	if refusal, refused := errors.AsType[*gate.Refusal](gate.Inspect(inspection)); refused {
		return Verdict{refusal.State, refusal.Reason}
	}
	return Verdict{pulse.Live, "a fresh, unused lease; an act would still need its permit"}
}

func notAnInspection(cause error) Verdict {
	return Verdict{pulse.Forged, fmt.Sprintf("the line is not an inspection: %+q", cause.Error())}
}

// A misspelt, missing or null "revoked" must not read as false, nor "now" as 1970.
var required = []string{
	"schema", "issuerPublicKey", "executor", "ticket", "policy", "session", "now", "highWater", "revoked", "used",
}

func parse(line []byte) (gate.Inspection, error) {
	var in struct {
		gate.Inspection
		Schema string         `json:"schema"`
		Name   jsontext.Value `json:"name"`
		Expect jsontext.Value `json:"expect"`
	}
	if err := json.Unmarshal(line, &in, json.RejectUnknownMembers(true)); err != nil {
		return gate.Inspection{}, err
	}
	var members map[string]jsontext.Value
	err := json.Unmarshal(line, &members)
	missing := slices.IndexFunc(required, func(name string) bool {
		return members[name] == nil || members[name].Kind() == 'n' // absent or null
	})
	switch {
	case missing >= 0:
		err = fmt.Errorf("it needs %s", required[missing])
	case in.Schema != gate.InspectSchema:
		err = fmt.Errorf("its schema must be %s", gate.InspectSchema)
	case members["now"][0] == '-' || members["highWater"][0] == '-',
		max(int64(in.Now), in.HighWater) > pulse.MaxInteger:
		err = errors.New("now and highWater must be plain digits, from 0 to 2^53-1")
	}
	return in.Inspection, err
}
