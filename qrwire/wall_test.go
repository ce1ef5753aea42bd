package qrwire

import (
	"bytes"
	"image"
	"slices"
	"testing"
	"time"

	"github.com/pulse-qr/pulse-qr/camera/scan"
)

var rooms = map[string]Room{
	"none given": {}, "terminal": {109, 112, 0}, "wide terminal": {315, 150, 0}, "panel": {640, 640, 2},
	"monitor": {1920, 1040, 2}, "upright monitor": {1080, 1880, 2}, "4K monitor": {3840, 2080, 4},
}

func newWallSender(t *testing.T, message, blob []byte, room Room) (*WallSender, *Receiver) {
	t.Helper()
	bulk, receiver := newBulk(t, blob), new(Receiver)
	sender, err := NewWallSender(message, bulk)
	if err != nil {
		t.Fatal(err)
	}
	sender.SetRoom(room)
	receiver.Expect(bulk.Key())
	return sender, receiver
}

func TestEveryWallFitsItsRoomAndReadsWhole(t *testing.T) {
	for name, room := range rooms {
		sender, _ := newWallSender(t, noise(1, 2000), noise(2, 300_000), room)
		tried := map[Layout]bool{}
		for range 180 {
			wall := sender.Next()
			if size := wall.Modules().Mul(wall.Scale); room.Width > 0 && (size.X > room.Width || size.Y > room.Height) {
				t.Fatalf("%s: %+v takes %v", name, wall.Layout, size)
			}
			if tried[wall.Layout] {
				continue
			}
			tried[wall.Layout] = true
			read := scan.New().Scan(enlarge(wall.Picture(), 3)).Texts
			if !slices.Equal(slices.Sorted(slices.Values(read)), slices.Sorted(slices.Values(wall.Texts))) {
				t.Errorf("%s: read %d codes of %+v", name, len(read), wall.Layout)
			}
		}
	}
}

func TestEveryCameraGetsThere(t *testing.T) {
	for name, sees := range map[string]func(*Wall) []string{
		"only one corner": func(w *Wall) []string { return w.Texts[:1] },
		"only the coarsest": func(w *Wall) []string {
			if w.Scale < 8 {
				return nil
			}
			return w.Texts
		},
	} {
		for _, length := range []int{100, 5000} {
			message, blob := noise(1, length), noise(2, 50_000)
			sender, receiver := newWallSender(t, message, blob, rooms["monitor"])
			var got []byte
			for shown := time.Duration(0); got == nil || !receiver.Transfer(sender.bulks.longest.Key()).Done; {
				wall := sender.Next()
				for _, text := range sees(wall) {
					if whole, _ := receiver.Add(text); whole != nil {
						got = whole
					}
				}
				shown += wall.Hold
				if shown > 2*time.Minute {
					t.Fatalf("%s: %d of the message, and %d of the blob",
						name, len(got), receiver.Transfer(sender.bulks.longest.Key()).Have)
				}
			}
			if !bytes.Equal(got, message) || !bytes.Equal(receiver.Transfer(sender.bulks.longest.Key()).Blob, blob) {
				t.Errorf("%s: something else came", name)
			}
		}
	}
}

func TestMessageComesFirstAndLongestFitsTheSmallestRoom(t *testing.T) {
	sender, receiver := newWallSender(t, noise(1, 5000), noise(2, 1<<20), rooms["monitor"])
	if got, _ := feed(receiver, sender.Next().Texts); got == nil {
		t.Error("the first wall lacks the message")
	}
	sender, _ = newWallSender(t, noise(1, MaxMessage), noise(2, MaxBulk), Room{Width: 10, Height: 10})
	for range 20 {
		if wall := sender.Next(); len(wall.Texts) != 1 || slices.Min(wall.Picture().Pix) != 0 {
			t.Fatalf("%+v shows no code", wall.Layout)
		}
	}
}

func enlarge(picture *image.Gray, scale int) *image.Gray {
	large := image.NewGray(image.Rectangle{Max: picture.Rect.Max.Mul(scale)})
	for i := range large.Pix {
		large.Pix[i] = picture.GrayAt(i%large.Stride/scale, i/large.Stride/scale).Y
	}
	return large
}

func TestLongMessageFillsWallsByItself(t *testing.T) {
	message := noise(1, MaxMessage)
	sender, err := NewWallSender(message, nil)
	if err != nil {
		t.Fatal(err)
	}
	sender.SetRoom(rooms["monitor"])
	var texts []string
	for range 7 {
		texts = append(texts, sender.Next().Texts...)
	}
	if got, _ := feed(new(Receiver), texts); !bytes.Equal(got, message) {
		t.Errorf("seven walls gave %d bytes", len(got))
	}
}

func TestWhiteOfWallsMovesGently(t *testing.T) {
	for name, room := range rooms {
		for _, length := range []int{5000, 100_000, 300_000} {
			sender, _ := newWallSender(t, noise(1, 1000), noise(2, length), room)
			step, held, changes := len(whites)-1, time.Duration(0), 0
			for changes < 5 {
				wall := sender.Next()
				if now := slices.Index(whites, wall.White); now != step {
					if max(now-step, step-now) > 1 || held.Round(time.Millisecond) < whiteHold {
						t.Fatalf("%s, %d bytes: from %d to %d after %v", name, length, whites[step], wall.White, held)
					}
					step, held = now, 0
					changes++
				}
				held += wall.Hold
			}
		}
	}
}
