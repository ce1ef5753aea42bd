//go:build !linux && !windows && !(darwin && cgo)

package heartrate

import (
	"context"
	"errors"
)

var errNoRadio = errors.New("this build has no Bluetooth: on macOS, build it with CGO_ENABLED=1")

// NewRadio returns a Radio that says why this build has none.
func NewRadio() Radio { return noRadio{} }

type noRadio struct{}

func (noRadio) Scan(context.Context, func(Strap)) error           { return errNoRadio }
func (noRadio) Listen(context.Context, Strap, func([]byte)) error { return errNoRadio }
