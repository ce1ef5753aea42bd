package inspect

import (
	"errors"
	"fmt"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/pulse-qr/pulse-qr/internal/act/document"
	"github.com/pulse-qr/pulse-qr/pulse"
)

// DocumentsSchema names the contract on whether an act's documents are those that its challenge signs.
const DocumentsSchema = "PULSE-QR-1/inspect-documents"

// judgeDocuments makes the checks that the phone does before it lets the owner approve.
func judgeDocuments(line []byte) Verdict {
	var in struct {
		Schema       string          `json:"schema"`
		Executor     pulse.PublicKey `json:"executorPublicKey"`
		Challenge    string          `json:"challenge"`
		List         *pulse.Bytes    `json:"list"`
		Texts        *pulse.Bytes    `json:"texts"`
		Acknowledged *bool           `json:"acknowledged"`
		Name         jsontext.Value  `json:"name"`
		Expect       jsontext.Value  `json:"expect"`
	}
	if err := json.Unmarshal(line, &in, json.RejectUnknownMembers(true)); err != nil {
		return notAnInspection(err)
	}
	if in.List == nil || in.Texts == nil || in.Acknowledged == nil {
		return notAnInspection(errors.New("it needs list, texts and acknowledged"))
	}
	list, err := signedList(in.Executor, in.Challenge, *in.List)
	if err == nil {
		_, err = list.Open(*in.Texts)
	}
	switch {
	case err != nil:
		return Verdict{pulse.Forged, fmt.Sprintf("the documents are refused: %+q", err.Error())}
	case len(list.NotShown()) > 0 && !*in.Acknowledged:
		return Verdict{pulse.Silent, "the owner has not acknowledged what is not shown"}
	}
	return Verdict{pulse.Live, "every document is the signed one; an act would still need its permit"}
}

func signedList(executor pulse.PublicKey, wire string, encoded []byte) (document.List, error) {
	challenge, err := pulse.Parse[pulse.Challenge]([]byte(wire))
	if err != nil {
		return document.List{}, err
	}
	if pulse.Verify(executor, challenge) != nil || challenge.Executor != executor.ID() {
		return document.List{}, errors.New("the challenge is not this executor's")
	}
	list, err := document.ParseList(encoded)
	if err == nil && list.Hash() != challenge.DocumentsHash {
		err = errors.New("the list is not the one that the challenge signs")
	}
	return list, err
}
