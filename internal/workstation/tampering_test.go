package workstation_test

import (
	"crypto/rand"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/pulse-qr/pulse-qr/internal/act/document"
	"github.com/pulse-qr/pulse-qr/internal/link/message"
	"github.com/pulse-qr/pulse-qr/internal/phone"
	"github.com/pulse-qr/pulse-qr/internal/sim/gatetest"
	"github.com/pulse-qr/pulse-qr/internal/sim/rig"
	"github.com/pulse-qr/pulse-qr/internal/sim/rig/rigtest"
	"github.com/pulse-qr/pulse-qr/internal/workstation"
	"github.com/pulse-qr/pulse-qr/pulse"
	"github.com/pulse-qr/pulse-qr/qrwire"
)

// seeds is a source of randomness that remembers the keys it gave.
type seeds struct{ keys sync.Map }

func (s *seeds) Read(p []byte) (int, error) {
	n, err := rand.Read(p)
	if n == 32 {
		key := pulse.KeyFromSeed([32]byte(p))
		s.keys.Store(key.Public(), key)
	}
	return n, err
}

func (s *seeds) channel(own, peer pulse.PublicKey) *message.Channel {
	key, _ := s.keys.Load(own)
	return gatetest.Must(message.NewChannel(key.(pulse.Key), peer))
}

// relay stands between monitor and phone. It can open and seal messages, and signs nothing.
// It passes each hear on, and shows the challenge and the texts that change returns.
func relay(b rigtest.Bench, keys *seeds, change func(m *message.Challenge) (texts string)) {
	view := b.Workstation.Views.Get()
	opener, sealer := keys.channel(view.Owner, view.Executor), keys.channel(view.Executor, view.Owner)
	var inbox message.Inbox
	var walls *qrwire.WallSender
	b.ToPhone = func(frame qrwire.Frame) {
		m, _ := inbox.Add(frame.Text, 0)
		sealed, ok := m.(*message.Sealed)
		if !ok {
			return
		}
		listing, isChallenge := gatetest.Must(opener.Open(sealed)).(*message.Listing)
		switch {
		case isChallenge && walls == nil:
			challenge := listing.Acts[0]
			bulk := gatetest.Must(qrwire.NewBulk([]byte(change(challenge)), rand.Reader))
			challenge.BulkKey = bulk.Key()
			walls = gatetest.Must(qrwire.NewWallSender(gatetest.Must(sealer.Pack(listing)), bulk))
			walls.SetRoom(rig.Monitor)
		case !isChallenge:
			b.Phone.Receive(frame.Text)
		}
		if walls != nil {
			for _, text := range walls.Next().Texts {
				b.Phone.Receive(text)
			}
		}
	}
}

func TestADocumentThatIsAlteredSwappedOrLeftOutIsNeverApproved(t *testing.T) {
	const first, second, harmless = "DELETE FROM users;\n", "UPDATE t SET a = 1;", "SELECT * FROM logs;"
	texts := func(texts string, edit func(*document.List)) func(*message.Challenge) string {
		return func(m *message.Challenge) string {
			edit(&m.List)
			return texts
		}
	}
	same := func(*document.List) {}
	for name, change := range map[string]func(*message.Challenge) string{
		"untouched": texts(first+second, same),
		"altered":   texts(harmless+second, same),
		"swapped":   texts(second+first, same),
		"left out":  texts(second, same),
		"altered in the list too": texts(harmless+second, func(l *document.List) {
			l.Entries[0].SHA256 = pulse.Sum([]byte(harmless))
		}),
		"swapped in the list too":  texts(second+first, func(l *document.List) { slices.Reverse(l.Entries) }),
		"left out of the list too": texts(second, func(l *document.List) { l.Entries = l.Entries[1:] }),
		"left out with the list":   texts("", func(l *document.List) { *l = document.List{} }),
		"passed off as not shown": texts(second, func(l *document.List) {
			l.Entries[0].NotShown, l.Entries[0].SHA256 = document.Binary, pulse.Hash{}
		}),
	} {
		keys := new(seeds)
		b := rigtest.Ready(t,
			rig.Options{Workstation: workstation.Config{Random: keys}, Phone: phone.Config{Random: keys}}, nil)
		b.WriteRoute("run", `program = "true"`+"\n"+`field = [{ name = "files", type = "file", multiple = true }]`)
		b.OK(b.Workstation.Propose("local", "run"))
		b.OK(b.Grant(nil))
		relay(b, keys, change)
		ask := rig.WithFile(rig.NewAsk(b.Delegate, "run"), "files", "1.sql", []byte(first))
		b.Submit(rig.WithFile(ask, "files", "2.sql", []byte(second)))
		b.PhoneUntil(name, func(v phone.View) bool {
			return strings.Contains(v.Notice, "not signed") ||
				v.Act != nil && (v.Act.Approvable || strings.Contains(v.Act.Problem, "not the documents"))
		})
		act := onPhone(b)
		if approved := act != nil && b.ReadAndApprove(act.ID) == nil; approved != (name == "untouched") {
			t.Errorf("%s: approved is %t", name, approved)
		}
	}
}
