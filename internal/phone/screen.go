package phone

import (
	"time"

	"github.com/pulse-qr/pulse-qr/internal/link/message"
	"github.com/pulse-qr/pulse-qr/qrwire"
)

// screen is the code on show. The zero screen shows none.
type screen struct {
	sender *qrwire.Sender
	frame  qrwire.Frame
	until  time.Duration
}

// show starts at a look that the webcam is known to read, or searches from the zero Look. The channel
// seals what must be sealed.
func (s *screen) show(channel *message.Channel, m message.Message, look qrwire.Look) error {
	*s = screen{}
	data, err := channel.Pack(m)
	if err != nil {
		return err
	}
	s.sender, err = qrwire.NewSender(qrwire.ToWebcam, data)
	if err == nil {
		s.sender.StartAt(look)
	}
	return err
}

// renew replaces an answer, and carries on with the search for a look that the webcam reads.
func (s *screen) renew(channel *message.Channel, m message.Message, look qrwire.Look) error {
	if s.sender == nil {
		return s.show(channel, m, look)
	}
	data, err := channel.Pack(m)
	if err != nil {
		return err
	}
	return s.sender.Renew(data)
}

// readyForNext reports whether the message has had its turn, where several share the screen.
func (s *screen) readyForNext(now time.Duration) bool { return now >= s.until && s.sender.Aired() }

// advance shows the frame that is due, and returns the time until the next.
func (s *screen) advance(now time.Duration) time.Duration {
	if s.sender == nil {
		return time.Second
	}
	if now >= s.until {
		s.frame = s.sender.Next()
		s.until = now + s.frame.Hold
	}
	return s.until - now
}
