package terminal

import (
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/pulse-qr/pulse-qr/qrwire"
)

func TestWallsFitTheTerminalAndLeaveItsTextStill(t *testing.T) {
	random, blob := rand.NewChaCha8([32]byte{}), make([]byte, 50_000)
	_, _ = random.Read(blob)
	for _, size := range [][2]int{{80, 40}, {110, 60}, {300, 80}} {
		var pg Page
		pg.Say("WAITING")
		pg.Details([]string{"one", "two", "three"})
		bulk, _ := qrwire.NewBulk(blob, random)
		sender, _ := qrwire.NewWallSender([]byte("summary"), bulk)
		sender.SetRoom(pg.room(size[0], size[1]))
		for range 70 {
			pg.Wall = sender.Next()
			pg.Frame = someFrame(t)
			text := pg.Fitted(size[0], size[1])
			lines := strings.Count(text, "\n")
			if lines != 2+(pg.Wall.Modules().Y+1)/2 || lines >= size[1] || !strings.Contains(text, "3 more lines") {
				t.Fatalf("%v: %+v takes %d lines", size, pg.Wall.Layout, lines)
			}
		}
	}
}
