package display

import (
	"bytes"
	"math/rand/v2"
	"testing"
	"time"

	"github.com/pulse-qr/pulse-qr/internal/link/message"
	"github.com/pulse-qr/pulse-qr/qrwire"
)

func TestBulkFollowsItsMessageAndSurvivesAFreshOne(t *testing.T) {
	for name, room := range map[string]qrwire.Room{
		"no room given": {}, "only the frame": {Width: 1920, Height: 1080},
		"terminal": {Width: 120, Height: 80}, "monitor": {Width: 1920, Height: 1080, Finest: 3},
	} {
		random, blob := rand.NewChaCha8([32]byte{}), make([]byte, 100_000)
		_, _ = random.Read(blob)
		bulk, _ := qrwire.NewBulk(blob, random)
		hear, _ := qrwire.Single(qrwire.ToPhone, message.Pack(&message.Sealed{}))
		var (
			display      Display
			inbox        message.Inbox
			now, heardAt time.Duration
		)
		display.SetRoom(room)
		for walls := 0; !inbox.Transfer(bulk.Key()).Done; walls++ {
			if walls%20 == 0 {
				display.SetSubject(&Subject{Message: &message.Reveal{}, Bulks: []*qrwire.Bulk{bulk}}, nil, now)
			}
			if display.HearIsDue(now) {
				display.ShowHear(hear, now)
			}
			now += display.Advance(now)
			texts := display.Wall().Texts
			if name == "only the frame" {
				texts = []string{display.Frame().Text}
			}
			for _, text := range texts {
				m, _ := inbox.Add(text, now)
				switch m.(type) {
				case *message.Sealed:
					heardAt = now
				case *message.Reveal:
					inbox.Expect(bulk.Key())
				}
			}
			if now-heardAt > time.Second || now > time.Minute {
				t.Fatalf("%s: at %v, last heard at %v, %d bytes in",
					name, now, heardAt, inbox.Transfer(bulk.Key()).Have)
			}
		}
		if !bytes.Equal(inbox.Transfer(bulk.Key()).Blob, blob) {
			t.Errorf("%s: another blob came", name)
		}
	}
}
