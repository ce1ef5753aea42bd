package operator

import (
	"github.com/pulse-qr/pulse-qr/internal/workstation"
	"github.com/pulse-qr/pulse-qr/qrwire"
)

// LendRoom says how much room a terminal that looks on has for a wall of codes.
// Only a gate with no screen of its own heeds it, such as a service.
type LendRoom struct{ Room qrwire.Room }

func (c LendRoom) run(w *workstation.Workstation) error {
	w.SetRoom(c.Room)
	return nil
}
