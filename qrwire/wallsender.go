package qrwire

import (
	"slices"
	"time"
)

// A density is a stretch of walls for one kind of camera.
type density struct {
	across int // modules that the camera must tell apart across a 16:9 picture
	hold   time.Duration
	walls  int
}

// densities repeat for ever, since the sender cannot know the camera. What is read at one counts at all.
var densities = []density{
	{640, 50 * time.Millisecond, 12},
	{384, 50 * time.Millisecond, 6},
	{640, 50 * time.Millisecond, 12},
	{160, 100 * time.Millisecond, 2},
}

// A round is the walls from one showing of the message to the next. It has at least this many walls, and codes.
const roundWalls, roundCodes = 3, 8

// WallSender is the endless schedule of walls for a message and a bulk. The message comes first, and again in
// every round, so that it can be read while the bulk arrives.
type WallSender struct {
	message *outgoing
	bulk    *Bulk

	density int
	shown   int      // walls at this density
	left    int      // walls in this round
	rounds  int      // rounds begun
	waiting []string // frames that go ahead of the bulk's
}

// NewWallSender starts the schedule for a message of 1 to MaxMessage bytes, and the bulk that goes with it.
func NewWallSender(message []byte, bulk *Bulk) (*WallSender, error) {
	outgoing, err := newOutgoing(message)
	if err != nil {
		return nil, err
	}
	return &WallSender{message: outgoing, bulk: bulk}, nil
}

// RoundIsDue reports whether the next wall begins a round, which is the time to Insert.
func (s *WallSender) RoundIsDue() bool { return s.left == 0 }

// Insert puts a frame of up to 300 bytes on the next wall, such as one from [Single].
func (s *WallSender) Insert(frame Frame) { s.waiting = append(s.waiting, frame.Text) }

// Next returns the wall to show now. Call it again after that wall's Hold.
func (s *WallSender) Next(room Room) *Wall {
	d := densities[s.density]
	leastBytes := ceilDiv(len(s.message.body), maxNeed) + partOverhead
	wall := &Wall{Layout: layOut(room, d.across, s.bulk, leastBytes), Hold: d.hold}
	if s.RoundIsDue() {
		s.beginRound(wall.Layout)
	}
	s.fill(wall)

	s.left--
	s.shown++
	if s.shown >= d.walls && s.left == 0 {
		s.density, s.shown = (s.density+1)%len(densities), 0
	}
	return wall
}

func (s *WallSender) beginRound(l Layout) {
	s.left = max(min(roundWalls, densities[s.density].walls), ceilDiv(roundCodes, l.cells()))
	s.rounds++
	need := s.message.need(stage{capacity: frameBytes(l.Version) - partOverhead})
	if need == 1 {
		s.waiting = append(s.waiting, packet{need: 1, data: s.message.message}.text())
		return
	}
	count := min(need, max(2, s.left*l.cells()/4))
	if s.rounds == 1 {
		count = min(need+need/8, s.left*l.cells()-len(s.waiting))
	}
	for range count {
		s.waiting = append(s.waiting, s.message.nextPart(need).text())
	}
}

func (s *WallSender) fill(wall *Wall) {
	capacity := frameBytes(wall.Version)
	for len(wall.Texts) < wall.cells() && len(s.waiting) > 0 {
		text := s.waiting[0]
		s.waiting = s.waiting[1:]
		if bytesIn(text) <= capacity { // the room may have shrunk since it was made
			wall.Texts = append(wall.Texts, text)
		}
	}
	for len(wall.Texts) < wall.cells() {
		wall.Texts = append(wall.Texts, s.bulk.next(s.bulk.fit(capacity)))
	}
	// The message moves about, for a camera that sees only some of the wall.
	const stride = 11
	turn := (s.rounds - 1) * stride % wall.cells()
	wall.Texts = slices.Concat(wall.Texts[turn:], wall.Texts[:turn])
}
