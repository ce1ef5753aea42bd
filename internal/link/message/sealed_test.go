package message

import (
	"bytes"
	"errors"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/pulse-qr/pulse-qr/internal/act/outcome"
	"github.com/pulse-qr/pulse-qr/pulse"
	"github.com/pulse-qr/pulse-qr/qrwire"
)

var (
	executorKey   = pulse.KeyFromSeed([32]byte{2})
	strangerKey   = pulse.KeyFromSeed([32]byte{3})
	atWorkstation = must(NewChannel(executorKey, key.Public()))
	atPhone       = must(NewChannel(key, executorKey.Public()))
)

func open(c *Channel, data []byte) (Message, error) {
	m, err := Unpack(data)
	if sealed, ok := m.(*Sealed); ok {
		return c.Open(sealed)
	}
	return nil, errors.Join(err, errors.New("not sealed"))
}

func challengeOf(route, payload string) *Listing {
	return &Listing{[]*Challenge{{Route: route, Payload: []byte(payload)}}}
}

func TestWhatTellsOfAnActTravelsOnlySealed(t *testing.T) {
	for _, m := range []Message{&Proposal{}, &Hear{}, challengeOf("pay", "x"), &Receipt{}, &Enrolment{}, &Denial{}} {
		if _, err := Unpack(Pack(m)); !errors.Is(err, ErrUnsealed) {
			t.Errorf("an unsealed %T gave %v", m, err)
		}
		if data, err := (*Channel)(nil).Pack(m); err == nil {
			t.Errorf("without a pairing, a %T was packed as %x", m, data)
		}
		data := must(atWorkstation.Pack(m))
		if got, err := open(atPhone, data); err != nil || !bytes.Equal(Pack(got), Pack(m)) {
			t.Errorf("a %T came back as %+v, %v", m, got, err)
		}
		if bytes.Equal(data, must(atWorkstation.Pack(m))) {
			t.Errorf("a %T is sealed the same way twice", m)
		}
	}
}

func TestOnlyTheOtherSideOpensAndNoChangedByteDoes(t *testing.T) {
	data := must(atWorkstation.Pack(challengeOf("pay", "x")))
	must(open(atPhone, data))
	for name, c := range map[string]*Channel{
		"its sender":                atWorkstation,
		"another phone":             must(NewChannel(strangerKey, executorKey.Public())),
		"another workstation's end": must(NewChannel(key, strangerKey.Public())),
	} {
		if _, err := open(c, data); !errors.Is(err, ErrCannotOpen) {
			t.Errorf("%s got %v", name, err)
		}
	}
	for i := range data {
		changed := slices.Clone(data)
		changed[i] ^= 0x80
		for _, bad := range [][]byte{changed, data[:i]} {
			if _, err := open(atPhone, bad); err == nil {
				t.Fatalf("it opened, changed or cut at byte %d", i)
			}
		}
	}
	for _, weak := range []pulse.PublicKey{{}, {1}, {2}} {
		if _, err := NewChannel(key, weak); !errors.Is(err, pulse.ErrWeakKey) {
			t.Errorf("the key %v gave %v", weak, err)
		}
	}
}

func TestLengthsTellNothingOfValues(t *testing.T) {
	fullest := pulse.Hear{
		IssuedAt: 1 << 41, ExpiresAt: 1<<41 + 600_000, ChainLength: 100_000_000, Epoch: 100,
		Revoked: make([]pulse.Tag, MaxAcknowledged),
		Reports: slices.Repeat([]pulse.Report{{Outcome: string(outcome.Withdrawn)}}, MaxReports),
	}
	receipt := pulse.Receipt{IssuedAt: 1 << 41, Sequence: 100_000_000, Outcome: string(outcome.PassphraseChanged)}
	enrolment := func(budget int64) Message {
		return &Enrolment{ticket: pulse.Ticket{MaxUses: budget}, grants: slices.Repeat([]chosenRoute{{0, budget}}, 20)}
	}
	for _, alike := range [][]Message{
		{&Hear{}, NewHear(fullest, 18), &Receipt{}, NewReceipt(receipt)},
		{challengeOf("a", ""), challengeOf("transfer", strings.Repeat("payee ", 45)), &Proposal{}},
		{enrolment(1), enrolment(pulse.MaxInteger)},
		{&Denial{}, &Denial{NoRoom: true}},
	} {
		want := len(must(atPhone.Pack(alike[0])))
		for i, m := range alike {
			if got := len(must(atPhone.Pack(m))); got != want {
				t.Errorf("%T %d is %d bytes, and the first %d", m, i, got, want)
			}
		}
	}
}

func TestTheLongestMessageFitsTheLinkSealed(t *testing.T) {
	form := make([]byte, MaxSealed)
	_, _ = rand.NewChaCha8([32]byte{}).Read(form)
	m := &Proposal{routes: []proposedRoute{{form: form}}}
	m.routes[0].form = form[len(Pack(m))-MaxSealed:]
	data := must(atWorkstation.Pack(m))
	if got, err := open(atPhone, data); err != nil || len(Pack(got)) != MaxSealed || len(data) > qrwire.MaxMessage {
		t.Errorf("sealed in %d bytes: %v", len(data), err)
	}
}
