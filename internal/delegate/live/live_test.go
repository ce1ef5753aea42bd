package live_test

import (
	"math/rand/v2"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/pulse-qr/pulse-qr/internal/delegate/live"
)

func TestPiecesJoinToTheStreamsAndHoldWholeCharacters(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	text := strings.Repeat("añ€😀", 30_000)
	for _, largestWrite := range []int{3, 1000, len(text)} {
		queue := live.NewQueue()
		for rest := []byte(text); len(rest) > 0; {
			size := min(len(rest), 1+random.IntN(largestWrite))
			_, _ = queue.Output().Write(rest[:size])
			_, _ = queue.Errors().Write(rest[:size])
			rest = rest[size:]
		}
		_, _ = queue.Errors().Write([]byte("\xe2\x82"))
		queue.Close()
		_, _ = queue.Output().Write([]byte("late"))
		streams := map[bool][]byte{}
		for piece := range queue.Pieces() {
			streams[piece.IsErrors] = append(streams[piece.IsErrors], piece.Bytes...)
			if !utf8.Valid(piece.Bytes) && len(streams[piece.IsErrors]) <= len(text) {
				t.Fatal("a character was cut")
			}
		}
		if string(streams[false]) != text || string(streams[true]) != text+"\xe2\x82" {
			t.Errorf("writes of up to %d bytes did not arrive whole", largestWrite)
		}
	}
}
