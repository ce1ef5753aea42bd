package workstation_test

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/pulse-qr/pulse-qr/internal/act/outcome"
	"github.com/pulse-qr/pulse-qr/internal/link/message"
	"github.com/pulse-qr/pulse-qr/internal/phone"
	"github.com/pulse-qr/pulse-qr/internal/sim/rig"
	"github.com/pulse-qr/pulse-qr/internal/sim/rig/rigtest"
	"github.com/pulse-qr/pulse-qr/pulse"
	"github.com/pulse-qr/pulse-qr/qrwire"
)

// film is all that an onlooker gets from both screens.
type film struct {
	receiver qrwire.Receiver
	// seen has every frame's bytes, and every message rebuilt from them.
	seen [][]byte
	// shapes has each message's screen, kind and length.
	shapes map[string]bool
}

func startFilming(b rigtest.Bench) *film {
	f := &film{shapes: map[string]bool{}}
	through := func(screen string, pass func(qrwire.Frame)) func(qrwire.Frame) {
		return func(frame qrwire.Frame) {
			f.seen = append(f.seen, frameBytes(frame.Text))
			if data, _ := f.receiver.Add(frame.Text); data != nil {
				m, err := message.Unpack(data)
				b.OK(err)
				f.seen = append(f.seen, data)
				f.shapes[fmt.Sprintf("%s %T %d", screen, m, len(data))] = true
			}
			pass(frame)
		}
	}
	b.ToPhone, b.ToWorkstation = through("monitor", b.ToPhone), through("phone", b.ToWorkstation)
	return f
}

func frameBytes(text string) (data []byte) {
	for group := range slices.Chunk([]byte(strings.TrimPrefix(text, qrwire.Prefix)), 17) {
		var value uint64
		_, _ = fmt.Sscanf(string(group), "%d", &value)
		data = append(data, binary.BigEndian.AppendUint64(nil, value)[8-len(group)*7/17:]...)
	}
	return data
}

func (f *film) shows(secret []byte) bool {
	return slices.ContainsFunc(f.seen, func(data []byte) bool { return bytes.Contains(data, secret) })
}

const settleRoute = `title = "Settle an account"
program = "true"
currency = "EUR"
[[field]]
name = "creditor"
type = "text"
[[field]]
name = "amount"
type = "money"
[[field]]
name = "memorandum"
type = "multiline"
max = 20000
`

// filmALife films a pairing, a ticket, an approval, a denial, a renewal and a revoke. It also returns what
// went between the apps that must not show.
func filmALife(t *testing.T, payee string, euros int64, memo string) (*film, map[string][]byte) {
	r, err := rig.New(t.TempDir(), rig.Options{})
	b := rigtest.Bench{Rig: r, T: t}
	b.OK(err)
	t.Cleanup(func() { r.Close() })
	f, budget := startFilming(b), euros*300
	b.WriteRoute("settlement", settleRoute)
	b.OK(b.Pair())
	grant := func() {
		b.OK(b.Workstation.Propose("", "settlement"))
		b.OK(b.Grant(func(terms *phone.Terms) { terms.Budgets["settlement"] = budget }))
	}
	grant()
	ticket := b.Ticket().Hash
	ask := func() *rig.Pending {
		return b.Ask("settlement", "creditor="+payee, fmt.Sprint("amount=", euros), "memorandum="+memo)
	}
	outcomeShows := func(p phone.View) bool { return p.Act.Outcome != "" }
	pending := ask()
	b.OK(b.Approve())
	challenge := b.Phone.Views.Get().Act.ID
	b.Ends(pending, outcome.Allow)
	b.PhoneUntil("the outcome", outcomeShows)
	pending = ask()
	b.OK(b.Deny())
	b.Ends(pending, outcome.Denied)
	b.PhoneUntil("the outcome", outcomeShows)
	b.Phone.Dismiss()
	secrets := map[string][]byte{"the challenge's tag": challenge[:8]}
	if f.shows(ticket[:8]) { // until its revoke names it
		t.Error("the film shows the ticket's tag")
	}
	grant()
	b.OK(b.Phone.Revoke(b.Ticket().Hash))
	b.PhoneUntil("the acknowledgement", func(p phone.View) bool { return p.Revoke.Acknowledged })

	words := strings.Fields("settlement Settle creditor ALLOW DENIED ENROLLED")
	for _, text := range append(words, payee, memo[:12], fmt.Sprint(euros)) {
		secrets[text] = []byte(text)
	}
	for name, n := range map[string]int64{"amount": euros * 100, "budget": budget} {
		secrets[name+" as a varint"] = binary.AppendUvarint(nil, uint64(n))
		secrets[name+" at full width"] = binary.BigEndian.AppendUint64(nil, uint64(n))[1:]
	}
	executor := b.Workstation.Views.Get().Executor
	if !f.shows(executor[:]) {
		t.Fatal("the film lacks even the pairing, which is not secret")
	}
	return f, secrets
}

func TestAFilmOfBothScreensGivesNothingAway(t *testing.T) {
	for _, memo := range []string{"for the yacht", strings.Repeat("for the yacht, and more\n", 600) + "end"} {
		f, secrets := filmALife(t, "Zebedee Quartermain", 918_273_645, memo)
		for name, secret := range secrets {
			if f.shows(secret) {
				t.Errorf("the film shows %s", name)
			}
		}
	}
}

func TestAFilmLooksTheSameWhateverIsPaid(t *testing.T) {
	small, _ := filmALife(t, "Al", 1, "for a coffee")
	payee, memo := strings.Repeat("Quartermain ", 5)+"Ltd", strings.Repeat("for the yacht.", 10)
	large, _ := filmALife(t, payee, 918_273_645, memo)
	if !maps.Equal(small.shapes, large.shapes) {
		t.Errorf("one has %v\nand the other %v", small.shapes, large.shapes)
	}
}

func TestAnUnsealedCodeIsRefusedOnBothSides(t *testing.T) {
	b := rigtest.Plain(t)
	b.Phone.Receive(b.TextOf(message.Pack(message.NewHear(pulse.Hear{}, 0))))
	verdict := b.Workstation.Receive(b.TextOf(message.Pack(&message.Denial{})))
	for _, words := range []string{b.Phone.Views.Get().Notice, verdict.Reason} {
		if words != message.ErrUnsealed.Error() {
			t.Errorf("it was answered with %q", words)
		}
	}
}

func TestAPhoneOpensEachOfItsWorkstationsAndNoOther(t *testing.T) {
	first, other := rigtest.Plain(t), rigtest.Plain(t)
	second := rigtest.Ready(t, rig.Options{Passphrase: storedPassphrase}, nil)
	dropped, shared := second.Phone, first.Phone
	second.OK(second.Workstation.Unpair(storedPassphrase))
	second.Phone = shared
	defer func() { second.Phone = dropped }()
	// The phone keeps the first rig's time, so that passes too.
	second.ToPhone = func(frame qrwire.Frame) {
		first.Advance(rig.FrameTime)
		shared.Receive(frame.Text)
	}
	second.OK(second.Pair())
	second.OK(second.Grant(nil))
	second.Allowed("1")
	shared.Dismiss()
	first.Allowed("2")

	dropped.Receive(second.Workstation.Views.Get().Frame.Text)
	shared.Receive(other.Workstation.Views.Get().Frame.Text)
	for p, want := range map[*phone.Phone]string{dropped: "another phone", shared: "not paired with this phone"} {
		if notice := p.Views.Get().Notice; !strings.Contains(notice, want) {
			t.Errorf("got %q, want %q", notice, want)
		}
	}
}

func TestAPairingOfTheFirstReleaseIsSealedWithoutPairingAgain(t *testing.T) {
	dir := t.TempDir()
	if err := os.CopyFS(dir, os.DirFS(filepath.Join("testdata", "format-1"))); err != nil {
		t.Fatal(err)
	}
	b := storedRig(t, dir, storedAt.Add(time.Hour))
	f := startFilming(b)
	b.Allowed("1")
	if f.shows([]byte("José")) || !f.shapes["monitor *message.Sealed 506"] {
		t.Errorf("the film has %v", f.shapes)
	}
}

func TestAFilmOfWallsGivesAwayNeitherADocumentNorItsLength(t *testing.T) {
	lengths := map[string]bool{}
	for _, text := range []string{"Serendipity\n", strings.Repeat("Serendipity, the yacht\n", 900)} {
		b := readyToSignFiles(t)
		f := startFilming(b)
		pending := askToSign(b, "purchase.txt", []byte(text))
		b.OK(b.Approve())
		b.Ends(pending, outcome.Allow)
		if f.shows([]byte("Serendipity")) || f.shows([]byte("purchase")) {
			t.Error("the film shows the document")
		}
		for _, frame := range f.seen {
			if isBulk := len(frame) > 4 && frame[0] == 0; isBulk {
				lengths[string(frame[1:4])] = true
			}
		}
	}
	if len(lengths) != 1 {
		t.Errorf("the walls state the lengths %v", lengths)
	}
}
