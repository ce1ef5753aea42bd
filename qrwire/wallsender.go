package qrwire

import "slices"

const (
	// A round is the walls from one showing of the message to the next. It has about this many walls,
	// and at least this many codes.
	roundWalls, roundCodes = 4, 6
	// A wall of so few codes loses much of itself to one torn frame, and is held for longer.
	fewCodes, fewCodesHold = 4, 4 * refresh
)

// oneCode is the room until a front end says what it has. It holds version 19, since a [Frame] would
// draw a full version 20 as version 27.
var oneCode = Room{Width: 101, Height: 101}

// WallSender is the endless schedule of walls for a message and a bulk. The message comes first, and again in
// every round, so that it can be read while the bulk arrives.
type WallSender struct {
	message *outgoing
	bulks   *mix
	room    Room

	density int
	shown   int // walls at this density
	rounds  int // begun in this room

	layout       Layout   // of this round
	wall, length int      // this round's walls: those shown, and all
	waiting      []string // frames that go ahead of the bulk's
}

// NewWallSender starts the schedule for a message of 1 to MaxMessage bytes, and its bulks, if it has any.
func NewWallSender(message []byte, bulks ...*Bulk) (*WallSender, error) {
	outgoing, err := newOutgoing(message)
	if err != nil {
		return nil, err
	}
	return &WallSender{message: outgoing, bulks: newMix(bulks), room: oneCode}, nil
}

// SetRoom starts the schedule again if the room is another. Until it is called, a wall is one code.
func (s *WallSender) SetRoom(room Room) {
	if room != s.room && room != (Room{}) {
		*s = WallSender{message: s.message, bulks: s.bulks, room: room}
	}
}

// RoundIsDue reports whether the next wall begins a round, which is the time to Insert.
func (s *WallSender) RoundIsDue() bool { return s.wall == s.length }

// Insert puts a frame of up to 300 bytes on the next wall, such as one from [Single].
func (s *WallSender) Insert(frame Frame) { s.waiting = append(s.waiting, frame.Text) }

// Next returns the wall to show now. Call it again after that wall's Hold.
func (s *WallSender) Next() *Wall {
	cycle := cycleFor(s.bulks.length)
	d := cycle[s.density]
	if s.RoundIsDue() {
		s.beginRound(d)
	}
	wall := &Wall{Layout: s.layout, Hold: d.hold, White: d.white, Long: s.bytes() > wholeMonitor}
	if wall.cells() <= fewCodes {
		wall.Hold = fewCodesHold
	}
	s.fill(wall)

	s.wall++
	s.shown++
	if s.shown >= d.walls && s.RoundIsDue() {
		s.density, s.shown = (s.density+1)%len(cycle), 0
	}
	return wall
}

func (s *WallSender) beginRound(d density) {
	s.layout = s.layoutFor(d)
	s.wall, s.length = 0, max(min(roundWalls, d.walls), ceilDiv(roundCodes, s.layout.cells()))
	s.rounds++

	// The message has a quarter of the round, or more if it is more of the whole. At first it has all it needs.
	cells, need := s.length*s.layout.cells()-len(s.waiting), s.messageFrames(s.layout)
	count := min(need, max(2, cells/4, cells*len(s.message.body)/s.bytes()))
	if s.rounds == 1 {
		count = min(need+need/8, cells)
	}
	for range count {
		s.waiting = append(s.waiting, s.nextOfMessage())
	}
}

func (s *WallSender) nextOfMessage() string {
	if need := s.messageFrames(s.layout); need > 1 {
		return s.message.nextPart(need).text()
	}
	return packet{need: 1, data: s.message.message}.text()
}

// nextOfRest returns a frame for a code that has nothing waiting for it.
func (s *WallSender) nextOfRest() string {
	if s.bulks.longest == nil {
		return s.nextOfMessage()
	}
	return s.bulks.next(frameBytes(s.layout.Version))
}

func (s *WallSender) bytes() int {
	return len(s.message.body) + s.bulks.length
}

// layoutFor is coarser than the density if one such round holds everything twice, as then nobody gains by finer.
func (s *WallSender) layoutFor(d density) Layout {
	leastBytes := ceilDiv(len(s.message.body), maxNeed) + partOverhead
	carries := func(frameBytes int) int { return frameBytes - partOverhead }
	if s.bulks.longest != nil {
		carries = s.bulks.longest.fit
	}
	best := layOut(s.room, d, leastBytes, carries)
	for _, other := range []density{usualCamera, blurredCamera} {
		l := layOut(s.room, other, leastBytes, carries)
		if l.Scale > best.Scale && (roundWalls*l.cells()-1)*frameBytes(l.Version) >= 2*s.bytes() {
			best = l
		}
	}
	return best
}

func (s *WallSender) messageFrames(l Layout) int {
	return s.message.need(stage{capacity: frameBytes(l.Version) - partOverhead})
}

func (s *WallSender) fill(wall *Wall) {
	taken := min(len(s.waiting), wall.cells())
	texts := slices.Clone(s.waiting[:taken])
	s.waiting = s.waiting[taken:]
	for len(texts) < wall.cells() {
		texts = append(texts, s.nextOfRest())
	}
	// The message moves about, for a camera that sees only some of the wall.
	const stride = 11
	turn := (s.rounds - 1) * stride % wall.cells()
	wall.Texts = slices.Concat(texts[turn:], texts[:turn])
}
