// Package display paces the code on the workstation's monitor: the frames of one
// subject, with hears between them. It neither signs nor stores anything, so its
// caller supplies each hear. All times are uptimes.
package display

import (
	"time"

	"github.com/pulse-qr/pulse-qr/internal/link/message"
	"github.com/pulse-qr/pulse-qr/pulse"
	"github.com/pulse-qr/pulse-qr/qrwire"
)

const (
	// IdleTick is how long to wait when there is no frame to show.
	IdleTick = time.Second
	// framesPerHear is the most frames of a long message between two hears.
	framesPerHear = 8
	// longMessage is the most bytes that single codes carry in about a third of a second.
	longMessage = 4 << 10
)

// Subject is one thing to show the phone. Subjects are told apart by their address.
type Subject struct {
	// Message is nil if the hears are all there is to show. Packed, it must fit in message.MaxSealed.
	Message message.Message
	// Bulks are shown beside Message as walls of codes. The next subject may have some of the same,
	// and then their transfers go on.
	Bulks []*qrwire.Bulk
	// AwaitsAnswer says that the phone is to show a code in return, so the camera must be on.
	AwaitsAnswer bool
	// Open, Ticket and ExpiresAt go into each hear. They are zero where the subject has none.
	Open, Ticket pulse.Tag
	ExpiresAt    pulse.Millis
}

// HearsOnly lets a phone read the time, and which revokes are acknowledged.
var HearsOnly = &Subject{}

// Display is the code on show. The zero Display shows nothing.
type Display struct {
	subject         *Subject
	sender          *qrwire.Sender
	frame           qrwire.Frame
	frameEndsAt     time.Duration
	framesSinceHear int

	room  qrwire.Room
	walls *walls // takes the place of sender for a long message, or one with a bulk
	wall  *qrwire.Wall
}

// Subject returns what is on show, or nil.
func (d *Display) Subject() *Subject { return d.subject }

// Frame returns the code to draw. The zero Frame is none.
func (d *Display) Frame() qrwire.Frame { return d.frame }

// Wall returns the codes to draw for a long subject, in place of Frame. Otherwise it is nil.
func (d *Display) Wall() *qrwire.Wall { return d.wall }

// ShowsWalls reports whether the subject is a long one. A hear must then fit a wall's smallest code.
func (d *Display) ShowsWalls() bool { return d.walls != nil }

// SetRoom says how much room walls have, from the next one on.
func (d *Display) SetRoom(room qrwire.Room) {
	d.room = room
	if d.walls != nil {
		d.walls.many.SetRoom(room)
	}
}

// SetSubject starts showing a subject, or nothing for nil. The present one goes on undisturbed.
// The channel seals its message, and is nil without a pairing.
func (d *Display) SetSubject(subject *Subject, channel *message.Channel, now time.Duration) {
	if subject == d.subject {
		return
	}
	*d = Display{subject: subject, frameEndsAt: now, room: d.room}
	if subject == nil || subject.Message == nil {
		return
	}
	// A message that cannot be sealed, or is too long, is not shown.
	data, err := channel.Pack(subject.Message)
	switch {
	case err != nil:
	case len(subject.Bulks) > 0 || len(data) > longMessage:
		d.walls, _ = newWalls(data, subject.Bulks)
		d.SetRoom(d.room)
	default:
		d.sender, _ = qrwire.NewSender(qrwire.ToPhone, data)
	}
}

// HearIsDue reports whether the next frame should be a hear, and should come now.
func (d *Display) HearIsDue(now time.Duration) bool {
	if d.subject == nil || now < d.frameEndsAt {
		return false
	}
	if d.walls != nil {
		return d.walls.many.RoundIsDue()
	}
	return d.sender == nil || d.framesSinceHear >= min(d.sender.Parts(), framesPerHear)
}

// ShowHear shows a hear that is due. With the zero Frame, it skips this one.
func (d *Display) ShowHear(hear qrwire.Frame, now time.Duration) {
	d.framesSinceHear = 0
	switch {
	case hear.Text == "":
	case d.walls != nil:
		d.walls.insert(hear)
	default:
		hear.White = d.frame.White // as dim as the frame before, so that the monitor does not flash
		d.show(hear, now)
	}
}

// Advance shows the message's next frame if that is due, and returns the time until another is.
func (d *Display) Advance(now time.Duration) time.Duration {
	switch {
	case now < d.frameEndsAt:
	case d.walls != nil:
		d.wall, d.frame = d.walls.next()
		// A tick that comes a little late does not put off the walls after it.
		d.frameEndsAt = max(d.frameEndsAt+d.wall.Hold, now+d.wall.Hold*2/3)
	case d.sender == nil:
		d.frame, d.frameEndsAt = qrwire.Frame{}, now+IdleTick
	default:
		d.show(d.sender.Next(), now)
		d.framesSinceHear++
	}
	return d.frameEndsAt - now
}

func (d *Display) show(frame qrwire.Frame, now time.Duration) {
	d.frame, d.frameEndsAt = frame, now+max(frame.Hold, time.Millisecond)
}
