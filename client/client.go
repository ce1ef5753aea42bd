// Package client asks a Pulse QR gate for acts, as a delegate.
//
// Load the delegate's key with [LoadKey], put it in a [Client], and call
// [Client.Request]. That waits until the owner has answered on their phone and
// the act has run. Its error is nil only if the act was dispatched and
// succeeded; the [Result] has the state either way.
//
// Give each act an ID of your own, such as an invoice number. Asking again
// under that ID, after a crash or a lost connection, never acts twice: it returns
// the first outcome, or asks anew if that was neither approved nor denied.
// Without an ID, the gate refuses a request while the outcome of an identical one
// is open, and [Result.Remedy] names that one.
package client

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net"
	"os"
	"time"

	"github.com/go-json-experiment/json"

	"github.com/pulse-qr/pulse-qr/internal/delegate/wire"
	"github.com/pulse-qr/pulse-qr/pulse"
)

// answerTime is how long to wait for a reply that needs no approval.
const answerTime = 10 * time.Second

// Client is one delegate. It holds no connection, and is safe for concurrent use.
type Client struct {
	Key pulse.Key
	// Socket defaults to $PULSE_QR_SOCKET. Without that, the client tries this
	// user's own gate and then /run/pulse-qr/gate.sock.
	Socket string
	// ConfirmsLater is for a program that passes results on, and so calls
	// [Client.Confirm] itself. Otherwise a result counts as delivered when it is returned.
	ConfirmsLater bool
}

// Status lists the routes. An error is a *[StateError].
func (c Client) Status(ctx context.Context) (Status, error) {
	ctx, cancel := context.WithTimeout(ctx, answerTime)
	defer cancel()
	event, err := c.ask(ctx, wire.Call{Op: wire.Status})
	var status Status
	if err != nil || json.Unmarshal(event.Status, &status) != nil {
		result := resultOf(event, err)
		return Status{}, &StateError{result.State, result.Reason}
	}
	return status, nil
}

// Result fetches the outcome of one of this delegate's requests, without waiting.
func (c Client) Result(ctx context.Context, id string) (Result, error) {
	ctx, cancel := context.WithTimeout(ctx, answerTime)
	defer cancel()
	return c.lookUp(ctx, wire.Result, id)
}

// Reconcile runs the route's read-only look-up for a dispatched act. The state is
// Allow if the act took effect, Failed if it did not, and Unknown if that cannot
// be told. Any other state says nothing of the act. Later results show what it found.
func (c Client) Reconcile(ctx context.Context, id string) (Result, error) {
	return c.lookUp(ctx, wire.Reconcile, id)
}

func (c Client) lookUp(ctx context.Context, op wire.Op, id string) (Result, error) {
	result := resultOf(c.ask(ctx, wire.Call{Op: op, ID: id}))
	if result.unheard() {
		result = result.with(RepeatCall, id)
	}
	return c.deliver(ctx, result)
}

// Confirm tells the gate that a result has reached whoever asked for it. Until
// then, the gate takes an identical request with no ID for a blind retry.
func (c Client) Confirm(ctx context.Context, result Result) error {
	if !result.Unconfirmed {
		return nil
	}
	ctx, cancel := context.WithTimeout(ctx, answerTime)
	defer cancel()
	return resultOf(c.ask(ctx, wire.Call{Op: wire.Confirm, ID: result.ID, Seen: result.Known()})).Err()
}

func (c Client) deliver(ctx context.Context, result Result) (Result, error) {
	if !c.ConfirmsLater && c.Confirm(context.WithoutCancel(ctx), result) == nil {
		result.Unconfirmed = false
	}
	return result, result.Err()
}

func (c Client) ask(ctx context.Context, call wire.Call) (event wire.Event, err error) {
	conn, err := c.call(ctx, call)
	if err != nil {
		return event, err
	}
	defer conn.Close()
	defer context.AfterFunc(ctx, func() { conn.Close() })()
	if err := conn.Receive(&event, wire.LongLine); err != nil {
		return event, fmt.Errorf("the gate did not answer: %w", cmp.Or(ctx.Err(), err))
	}
	return event, nil
}

func resultOf(event wire.Event, err error) (result Result) {
	if err == nil {
		err = json.Unmarshal(event.Result, &result)
	}
	if err != nil {
		return ResultOf(err)
	}
	return result
}

func refused(err error) error { return &StateError{Refused, err.Error()} }

// call connects to the gate, proves that it holds the delegate's key, and sends the operation.
func (c Client) call(ctx context.Context, call wire.Call) (*wire.Conn, error) {
	switch {
	case c.Key.Public() == pulse.PublicKey{}:
		return nil, refused(errors.New("the client has no key"))
	case len(call.ID)+len(call.Route) > 512:
		return nil, refused(errors.New("the id or the route's name is too long"))
	}
	conn, err := c.dial(ctx)
	if err != nil {
		return nil, err
	}
	ctx, cancel := context.WithTimeout(ctx, answerTime)
	defer cancel()
	defer context.AfterFunc(ctx, func() { conn.Close() })()
	var greeting wire.Greeting
	err = conn.Receive(&greeting, wire.ShortLine)
	if err != nil {
		err = fmt.Errorf("the gate did not answer: %w", cmp.Or(ctx.Err(), err))
	} else if greeting.Version != wire.Version {
		err = fmt.Errorf("the gate speaks version %d and this client version %d: update the older one",
			greeting.Version, wire.Version)
	} else {
		call.Prove(c.Key, greeting)
		err = conn.Send(call)
	}
	if err != nil {
		conn.Close()
		return nil, err
	}
	return conn, nil
}

func (c Client) dial(ctx context.Context) (*wire.Conn, error) {
	paths := []string{wire.UserSocket(), wire.SystemSocket}
	if path := cmp.Or(c.Socket, os.Getenv(wire.SocketVariable)); path != "" {
		paths = []string{path}
	}
	var failures string
	for _, path := range paths {
		conn, err := dialPatiently(ctx, path)
		if err == nil {
			return wire.NewConn(conn.(*net.UnixConn)), nil
		}
		failures += fmt.Sprintf(" (%v)", err)
	}
	return nil, fmt.Errorf("the gate is not running, or its socket is out of reach: "+
		"the operator starts pulse-qr-agent, or you name its socket in %s%s", wire.SocketVariable, failures)
}

// dialPatiently retries while the socket's backlog is full, as it is when another delegate floods
// it.
func dialPatiently(ctx context.Context, path string) (net.Conn, error) {
	for start := time.Now(); ; time.Sleep(time.Millisecond) {
		conn, err := new(net.Dialer).DialContext(ctx, "unix", path)
		if !os.IsTimeout(err) || ctx.Err() != nil || time.Since(start) > answerTime {
			return conn, err
		}
	}
}
