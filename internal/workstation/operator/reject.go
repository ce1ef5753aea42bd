package operator

import "github.com/pulse-qr/pulse-qr/internal/workstation"

// Reject refuses one waiting request. Delegate is needed only if several use its ID.
type Reject struct{ Delegate, ID, Reason string }

func (c Reject) run(w *workstation.Workstation) error { return w.Reject(c.Delegate, c.ID, c.Reason) }
