// Package heartrate reads a Bluetooth heart rate strap for Human Heartbeat.
//
// A [Monitor] lists nearby straps, connects to the one that the owner picks, and
// holds its newest reading. It only listens: it writes to no control point,
// keeps names and ids in memory alone, and never makes a reading up. Each
// platform supplies a [Radio] through NewRadio.
package heartrate

import (
	"context"
	"errors"
	"time"
)

// Strap is a sensor that advertises the Heart Rate Service.
type Strap struct {
	Label string // for the owner to pick by
	ID    string // means something only to the Radio that found it; never store or show it
}

// Radio is a platform's Bluetooth. A Monitor makes one call at a time, and shows
// a returned error to the owner, so each names its fix. The callbacks do not
// block, and may be called from any goroutine.
type Radio interface {
	// Scan calls found, any number of times, for each strap nearby until ctx
	// ends. Label is the name as advertised, and may be empty.
	Scan(ctx context.Context, found func(Strap)) error
	// Listen connects, and passes on each Heart Rate Measurement notification
	// as it arrives. It returns, disconnected, once ctx ends or the link is lost.
	Listen(ctx context.Context, strap Strap, notified func(data []byte)) error
}

// Failures that every Radio reports in the same words.
var (
	ErrOff         = errors.New("the Bluetooth radio is off: turn it on")
	ErrRefused     = errors.New("access to Bluetooth was refused: allow it for this app in the system's settings")
	ErrUnreachable = errors.New("the strap does not answer: wear it, bring it close, and close other apps that use it")
	ErrLost        = errors.New("the link to the strap was lost: bring it closer and check its battery")
	ErrNotAStrap   = errors.New("this device does not send a heart rate: pick another")
)

// Reading is one valid notification.
type Reading struct {
	BPM     int
	Contact bool          // skin contact is both supported and detected
	At      time.Duration // arrival, on the Monitor's clock
}

// State is what a Monitor is doing.
type State int

const (
	Idle               State = iota // no strap is picked
	Searching                       // Status.Straps grows
	Connecting                      // waiting for the first notification
	Live                            // readings arrive, with skin contact
	NoContact                       // readings arrive, but the strap is off the skin
	ContactUnsupported              // the strap never reports contact, so it cannot pass
	Unavailable                     // radio, link or data failed; the Monitor keeps trying
	Paused
)

// Status is a snapshot for the screen.
type Status struct {
	State   State
	Straps  []Strap // found by the current search, in the order seen
	Message string  // in plain words
}
