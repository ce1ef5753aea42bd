//go:build (linux && !android) || windows || (darwin && cgo)

package heartrate

import (
	"errors"
	"time"
)

const (
	connectLimit = 15 * time.Second
	linkPoll     = 100 * time.Millisecond
)

var errNoAdapter = errors.New("this device has no working Bluetooth: " +
	"plug in an adapter, and on Linux install and start BlueZ")
