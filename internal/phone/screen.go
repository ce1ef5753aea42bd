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

func (s *screen) show(m message.Message) (err error) {
	*s = screen{}
	s.sender, err = qrwire.NewSender(qrwire.ToWebcam, message.Pack(m))
	return err
}

// renew replaces the message, and carries on with the cycle of coarser and dimmer frames.
func (s *screen) renew(m message.Message) error {
	if s.sender == nil {
		return s.show(m)
	}
	return s.sender.Renew(message.Pack(m))
}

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
