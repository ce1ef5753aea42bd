package qrwire_test

import (
	"bytes"
	"image"
	"math/rand/v2"
	"testing"
	"time"

	"github.com/pulse-qr/pulse-qr/camera/scan"
	"github.com/pulse-qr/pulse-qr/internal/sim/optics"
	"github.com/pulse-qr/pulse-qr/internal/sim/rig"
	"github.com/pulse-qr/pulse-qr/qrwire"
)

// A screen is a room that a camera is aimed at. A terminal's one code is aimed at by itself.
type screen struct {
	name string
	room qrwire.Room
}

var screens = []screen{
	{"monitor", rig.Monitor},
	{"small window", qrwire.Room{Width: 480, Height: 480, Finest: 2}},
	{"single code", qrwire.Room{}},
}

func (s screen) picture(wall *qrwire.Wall) *image.Gray {
	if s.room == (qrwire.Room{}) {
		return qrwire.Frame{Text: wall.Texts[0], White: wall.White}.Picture()
	}
	return rig.OnScreen(wall, wall.Picture(), s.room)
}

// carry films walls until a message of random bytes, a hear and a document of them are all in.
func carry(t *testing.T, p optics.Profile, s screen, seed uint64, messageBytes, documentBytes int) {
	t.Helper()
	const limit = 20 * time.Second // simulated
	random := rand.NewChaCha8([32]byte{byte(seed)})
	message, document := make([]byte, messageBytes), make([]byte, documentBytes)
	_, _ = random.Read(message)
	_, _ = random.Read(document)
	var (
		bulk     *qrwire.Bulk
		receiver qrwire.Receiver
	)
	if documentBytes > 0 {
		bulk, _ = qrwire.NewBulk(document, random)
	}
	sender, err := qrwire.NewWallSender(message, bulk)
	if err != nil {
		t.Fatal(err)
	}
	sender.SetRoom(s.room)
	hear, _ := qrwire.Single(qrwire.ToPhone, message[:253])
	if s.room.Width > s.room.Height {
		p = p.AtMonitor()
	}
	camera, scanner := optics.NewCamera(p, seed), scan.New()
	scanner.Wanted = qrwire.Ours

	aimed := time.Duration(rand.New(random).Int64N(int64(7 * time.Second)))
	var due time.Duration
	var told, heard bool
	for now := aimed; now < aimed+limit; now += rig.FrameTime {
		for due <= now {
			if sender.RoundIsDue() {
				sender.Insert(hear)
			}
			wall := sender.Next()
			if due+4*wall.Hold > aimed {
				camera.Show(s.picture(wall), due)
			}
			due += wall.Hold
		}
		for _, text := range scanner.Scan(camera.Capture(now)).Texts {
			got, _ := receiver.Add(text)
			told, heard = told || bytes.Equal(got, message), heard || len(got) == 253
			if told && bulk != nil {
				receiver.Expect(bulk.Key())
			}
		}
		if told && heard && (bulk == nil || bytes.Equal(receiver.Transfer(bulk.Key()).Blob, document)) {
			t.Logf("%s, %s, seed %d: %v", p.Name, s.name, seed, (now - aimed).Round(time.Millisecond))
			return
		}
	}
	t.Errorf("%s, %s, seed %d: not all in after %v", p.Name, s.name, seed, limit)
}

func TestEveryProfileGetsADocumentFromEveryScreen(t *testing.T) {
	for i, p := range append(optics.Profiles(), optics.FullHDPhone, optics.HardPhone) {
		for _, s := range screens {
			carry(t, p, s, uint64(i), 1012, 10_000)
		}
	}
}

func TestPoorCameraGetsALongPayload(t *testing.T) {
	const compressed = 14_500 // 16 KiB of random ASCII, with its challenge
	for _, s := range screens {
		carry(t, optics.BadWebcam, s, 7, compressed, 0)
	}
}
