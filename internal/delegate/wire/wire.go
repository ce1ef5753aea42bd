// Package wire is what the gate and a delegate say on their Unix socket: one
// JSON object a line, and one call a connection.
//
//	gate      Greeting
//	delegate  Call
//	gate      an Event with the answer
//
// For a request, these come before the answer:
//
//	gate      an Event with the route's form
//	delegate  Values, then each file in chunks
//	gate      Events with questions, if the call says that the delegate attaches
//	delegate  for each, AttachmentFollows and then its answer in chunks
//	gate      Events with stages, and one with the challenge
//	delegate  the signed pulse.Request
//	gate      Events with the act's output, if the call asks for it live
//
// A delegate withdraws by closing its side for writing, or with a call of its own.
package wire

import (
	"bufio"
	"crypto/ed25519"
	"errors"
	"fmt"
	"io"
	"net"
	"path/filepath"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/pulse-qr/pulse-qr/internal/act/outcome"
	"github.com/pulse-qr/pulse-qr/internal/act/payload"
	"github.com/pulse-qr/pulse-qr/internal/delegate/live"
	"github.com/pulse-qr/pulse-qr/pulse"
)

// Version changes when one side could no longer understand the other.
const Version = 1

// Limits on a line, in bytes. A long one is read only from an enrolled delegate.
const (
	ShortLine = 4 << 10
	LongLine  = 4 << 20
)

// SystemSocket is where a gate listens if it may, for delegates of any OS user.
const SystemSocket = "/run/pulse-qr/gate.sock"

// SocketVariable names the environment variable that overrides both places.
const SocketVariable = "PULSE_QR_SOCKET"

// UserSocket is where a gate listens otherwise.
func UserSocket() string {
	if folder := UserFolder(); folder != "" {
		return filepath.Join(folder, "gate.sock")
	}
	return SystemSocket
}

// Greeting opens a connection.
type Greeting struct {
	Version int         `json:"version"`
	Nonce   pulse.Nonce `json:"nonce"`
}

// Op is what a delegate calls for. None of them changes the gate's set-up.
type Op string

// The operations.
const (
	Status    Op = "status"
	Request   Op = "request"
	Result    Op = "result"
	Reconcile Op = "reconcile"
	Withdraw  Op = "withdraw"
	// Survey asks what must be known to make a request, such as a git remote's refs.
	Survey Op = "survey"
	// Confirm says that an outcome has reached whoever asked for it.
	Confirm Op = "confirm"
)

// Call names an operation, and proves a key.
type Call struct {
	Op    Op              `json:"op"`
	Key   pulse.PublicKey `json:"key"`
	Proof []byte          `json:"proof"`
	Route string          `json:"route,omitzero"`
	ID    string          `json:"id,omitzero"`
	// MadeUpID says that a request's ID is the client's invention, and not its user's.
	MadeUpID bool `json:"madeUpId,omitzero"`
	// Wait is how many milliseconds a request waits for the owner, or 0 for the gate's default.
	Wait int64 `json:"wait,omitzero"`
	// Why is the delegate's own word to the owner.
	Why string `json:"why,omitzero"`
	// Attaches says that the delegate answers a request's questions.
	Attaches bool `json:"attaches,omitzero"`
	// Place is set for a request that is one of a group.
	Place Place `json:"place,omitzero"`
	// Live asks for a request's output as it comes. If any does, all does, and the result repeats its start.
	Live bool `json:"live,omitzero"`
	// Seen is the outcome that is confirmed.
	Seen outcome.Outcome `json:"seen,omitzero"`
}

// Place is a request's position, from 1, in a group. Each act of a group has a connection
// of its own, and the gate considers none until it has the values of all.
type Place struct {
	Group    string `json:"group"`
	Position int    `json:"position"`
	Size     int    `json:"size"`
}

func proofText(g Greeting) []byte { return fmt.Appendf(nil, "PULSE-QR-1/connect\n%x", g.Nonce[:]) }

// Prove signs the call together with the greeting, so that it cannot be replayed on another
// connection.
func (c *Call) Prove(key pulse.Key, g Greeting) {
	seed := key.Seed()
	c.Key, c.Proof = key.Public(), ed25519.Sign(ed25519.NewKeyFromSeed(seed[:]), proofText(g))
}

// Proven reports whether the caller holds the call's key.
func (c *Call) Proven(g Greeting) bool {
	return c.Key.Check() == nil && ed25519.Verify(c.Key[:], proofText(g), c.Proof)
}

// Values are a request's fields. For a file field, the value is the file's
// name, and the files follow in this order.
type Values struct {
	Args []payload.Arg `json:"args"`
}

// AttachmentFollows is the message before an answer to a question.
const AttachmentFollows = "attachment"

// Event is a message from the gate, with one member set.
type Event struct {
	Form      []byte           `json:"form,omitzero"`
	Question  []byte           `json:"question,omitzero"`
	Stage     string           `json:"stage,omitzero"`
	Live      *live.Piece      `json:"live,omitzero"`
	Challenge *pulse.Challenge `json:"challenge,omitzero"`
	// Result and Status are the types of that name in package client. Either ends the call.
	Result jsontext.Value `json:"result,omitzero"`
	Status jsontext.Value `json:"status,omitzero"`
}

// ErrTooLong refuses a line past its limit.
var ErrTooLong = errors.New("the message is too long")

// Conn is one side of a connection.
type Conn struct {
	*net.UnixConn
	in *bufio.Reader
}

// NewConn frames conn.
func NewConn(conn *net.UnixConn) *Conn { return &Conn{conn, bufio.NewReaderSize(conn, ShortLine)} }

// Send writes one message.
func (c *Conn) Send(message any) error {
	line, err := json.Marshal(message)
	if err != nil {
		return err
	}
	if len(line) >= LongLine {
		return ErrTooLong
	}
	_, err = c.Write(append(line, '\n'))
	return err
}

// Receive reads one message of at most limit bytes.
func (c *Conn) Receive(message any, limit int) error { return receive(c.in, message, limit) }

func receive(in *bufio.Reader, message any, limit int) error {
	var line []byte
	for {
		part, err := in.ReadSlice('\n')
		line = append(line, part...)
		switch {
		case len(line) > limit || len(line) == limit && err != nil:
			return ErrTooLong
		case err == nil:
			return json.Unmarshal(line, message)
		case !errors.Is(err, bufio.ErrBufferFull):
			return err
		}
	}
}

// SendFile writes a stream as chunks, each after a line with its length. A
// length of 0 ends it, so a file that was cut short is never taken as whole.
func (c *Conn) SendFile(from io.Reader) error {
	chunk := make([]byte, 256<<10)
	for {
		n, err := from.Read(chunk)
		if n > 0 {
			if _, err := (&net.Buffers{fmt.Appendln(nil, n), chunk[:n]}).WriteTo(c.UnixConn); err != nil {
				return err
			}
		}
		if errors.Is(err, io.EOF) {
			return c.Send(0)
		} else if err != nil {
			return err
		}
	}
}

// ReceiveFile returns the stream that the other side's SendFile writes.
func (c *Conn) ReceiveFile() io.Reader { return &chunks{in: c.in} }

type chunks struct {
	in    *bufio.Reader
	left  uint32
	ended bool
}

func (c *chunks) Read(p []byte) (n int, err error) {
	if c.left == 0 && !c.ended {
		err = receive(c.in, &c.left, 16)
		c.ended = err == nil && c.left == 0
	}
	if c.ended {
		return 0, io.EOF
	}
	if err == nil {
		n, err = c.in.Read(p[:min(int64(len(p)), int64(c.left))])
		c.left -= uint32(n)
	}
	if errors.Is(err, io.EOF) {
		err = io.ErrUnexpectedEOF
	}
	return n, err
}
