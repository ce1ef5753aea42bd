package message

import (
	"time"

	"github.com/pulse-qr/pulse-qr/qrwire"
)

// Inbox turns scanned texts into messages. The zero Inbox is ready.
type Inbox struct {
	receiver qrwire.Receiver
	partAt   time.Duration
}

// Add takes a frame's text, and the uptime. It returns nil until a message is whole.
func (in *Inbox) Add(text string, now time.Duration) (Message, error) {
	data, err := in.receiver.Add(text)
	if data == nil {
		in.partAt = now
		return nil, err
	}
	return Unpack(data)
}

// Look returns how the latest frame of a message was shown.
func (in *Inbox) Look() qrwire.Look { return in.receiver.Look() }

// Progress counts the frames of a long message that is still in view. Otherwise it is zero.
func (in *Inbox) Progress(now time.Duration) (have, need int) {
	const inView = 3 * time.Second
	have, need = in.receiver.Progress()
	if have == need || now-in.partAt >= inView {
		return 0, 0
	}
	return have, need
}

// Expect starts collecting the bulks that have these keys, and drops any other.
func (in *Inbox) Expect(keys ...qrwire.BulkKey) { in.receiver.Expect(keys...) }

// Transfer returns how much of an expected bulk is in, and then its blob.
func (in *Inbox) Transfer(key qrwire.BulkKey) qrwire.Transfer { return in.receiver.Transfer(key) }
