package qrwire

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"time"
)

const (
	// maxSingle is the longest message that the largest QR code holds at level M.
	maxSingle = 2289
	// A coarse run of more than longRun parts stops at half the length of a dense one,
	// and goes on next time round, so a good camera never waits long.
	longRun = 8
)

// Sender is the endless schedule of frames for one message.
type Sender struct {
	schedule schedule
	stage    int
	elapsed  time.Duration // in this stage
	shown    int           // frames shown in this run
	due      Look          // of a whole frame that comes before the next part
	aired    bool          // see Aired
	current  *outgoing
	renewed  *outgoing // replaces current when no run of parts is under way
}

// outgoing is a message, and its parts at each density used so far.
type outgoing struct {
	message []byte
	body    []byte
	id      digest
	runs    map[int]*run // by the number of parts needed
}

type run struct {
	parts [][]byte
	next  int // carries on across cycles, so that each cycle shows new parts
}

// NewSender starts the schedule for a message of 1 to MaxMessage bytes.
func NewSender(leg Leg, message []byte) (*Sender, error) {
	schedule, err := scheduleOf(leg)
	if err != nil {
		return nil, err
	}
	current, err := newOutgoing(message)
	if err != nil {
		return nil, err
	}
	return &Sender{schedule: *schedule, current: current}, nil
}

// Single returns a message of up to 2,289 bytes as one frame.
func Single(leg Leg, message []byte) (Frame, error) {
	schedule, err := scheduleOf(leg)
	if err != nil {
		return Frame{}, err
	}
	if err := checkLength(message, maxSingle); err != nil {
		return Frame{}, err
	}
	return schedule.stages[0].whole(message), nil
}

// StartAt begins a new sender's schedule for a webcam at the look which that camera read best last time.
// It stays there for three seconds, and then searches gently. The zero Look searches from the start.
func (s *Sender) StartAt(look Look) { s.schedule.stages = search(look) }

// Next returns the frame to show now. Call it again after that frame's Hold.
func (s *Sender) Next() Frame {
	if look := s.due; look.known() {
		s.due = 0
		if newest, stage := cmp.Or(s.renewed, s.current), look.stage(0); newest.need(stage) == 1 {
			s.aired = true
			return stage.whole(newest.message)
		}
	}
	if s.renewed != nil && s.shown == 0 {
		s.current, s.renewed = s.renewed, nil
	}
	stage, need := s.schedule.stages[s.stage], s.Parts()
	var frame Frame
	length := 1
	if need == 1 {
		frame = stage.whole(s.current.message)
	} else {
		frame = stage.frame(s.current.nextPart(need), s.schedule.partHold)
		s.due = stage.between
		length = need
		if dense := s.current.need(s.schedule.stages[0]); need > dense {
			length = min(need, max(dense/2, longRun))
		}
		length += 1 + length/8 // spare frames, since the camera will miss some
	}
	// A camera that needs parts gains nothing from a whole frame.
	s.aired = s.aired || s.renewed == nil && (need > 1 || !s.schedule.stages[0].look.coarse() || stage.look.coarse())
	s.shown, s.elapsed = (s.shown+1)%length, s.elapsed+frame.Hold
	if s.shown == 0 && s.elapsed >= stage.least {
		s.stage, s.elapsed = (s.stage+1)%len(s.schedule.stages), 0
	}
	return frame
}

// Renew replaces the message without restarting the cycle. A single frame gives
// way at the next call to Next; a run of parts finishes first, or it could
// never be read. On error the old message stays.
func (s *Sender) Renew(message []byte) error {
	renewed, err := newOutgoing(message)
	if err == nil {
		s.renewed, s.aired = renewed, false
	}
	return err
}

// Aired reports whether the newest message has had its frame, or begun its run of parts.
// To show several messages in turn, Renew with the next one whenever it has.
func (s *Sender) Aired() bool { return s.aired }

// Parts returns how many frames a receiver needs at the current density.
func (s *Sender) Parts() int {
	first, now := s.schedule.stages[0], s.schedule.stages[s.stage]
	return min(s.current.need(now), max(s.current.need(first), s.schedule.coarsest))
}

func scheduleOf(leg Leg) (*schedule, error) {
	if schedule, ok := schedules[leg]; ok {
		return schedule, nil
	}
	return nil, fmt.Errorf("unknown leg %d; use ToPhone or ToWebcam", leg)
}

func checkLength(message []byte, limit int) error {
	if len(message) == 0 {
		return errors.New("the message is empty; there is nothing to show")
	}
	if len(message) > limit {
		return fmt.Errorf("the message is %d bytes and the limit is %d; send less", len(message), limit)
	}
	return nil
}

func (s stage) whole(message []byte) Frame {
	return s.frame(packet{need: 1, data: message}, wholeHold)
}

func (s stage) frame(p packet, hold time.Duration) Frame {
	p.look = s.look
	return Frame{Text: p.text(), Hold: hold, Level: s.level, White: s.white}
}

func newOutgoing(message []byte) (*outgoing, error) {
	if err := checkLength(message, MaxMessage); err != nil {
		return nil, err
	}
	body := bodyOf(message)
	return &outgoing{message: slices.Clone(message), body: body, id: digestOf(body), runs: map[int]*run{}}, nil
}

func (o *outgoing) need(s stage) int {
	if len(o.message)+wholeOverhead <= s.capacity+partOverhead {
		return 1
	}
	return min(max(ceilDiv(len(o.body), s.capacity), 2), maxNeed)
}

func (o *outgoing) nextPart(need int) packet {
	r := o.runs[need]
	if r == nil {
		r = &run{parts: split(o.body, need)}
		o.runs[need] = r
	}
	index := r.next
	r.next = (index + 1) % totalParts
	return packet{need: need, index: index, id: o.id, data: r.parts[index]}
}
