package audit_test

import (
	"testing"

	"github.com/pulse-qr/pulse-qr/internal/act/outcome"
	"github.com/pulse-qr/pulse-qr/internal/act/phonekind"
	"github.com/pulse-qr/pulse-qr/internal/phone/passkey"
	"github.com/pulse-qr/pulse-qr/internal/sim/softkey"
	"github.com/pulse-qr/pulse-qr/internal/workstation/audit"
	"github.com/pulse-qr/pulse-qr/pulse"
)

func TestEveryActOfAPasskeysOwnerNeedsItsAssertion(t *testing.T) {
	browser := &softkey.Browser{}
	key := must(passkey.Wrap(t.Context(), browser, nil))
	for name, edit := range map[string]func(*story){
		"":             func(*story) {},
		"left out":     func(s *story) { s.pay(2, 2) },
		"another act":  func(s *story) { s.pay(2, 2).Act.Assertion = s.records[2].Entry.Act.Assertion },
		"no passkey":   func(s *story) { s.records[0].Entry.Phone = phonekind.Kind{} },
		"paired again": func(s *story) { s.add(outcome.Paired, pulse.Hash{}, audit.Entry{Owner: owner.Public()}) },
	} {
		s := newStory(2)
		s.records[0].Entry.Phone = phonekind.Kind{Browser: true, Passkey: key.Credential}
		act := s.pay(1, 1).Act
		act.Assertion = new(must(key.Assert(t.Context(), browser, []pulse.Hash{act.Permit.ChallengeHash})))
		edit(s)
		if _, err := s.verify(t); (err == nil) != (name == "") {
			t.Errorf("%s: %v", name, err)
		}
	}
}
