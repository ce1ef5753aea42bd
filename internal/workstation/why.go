package workstation

import (
	"github.com/pulse-qr/pulse-qr/internal/act/outcome"
	"github.com/pulse-qr/pulse-qr/internal/act/payload"
)

// passOnReason adds the owner's own words to the reply for a request that they denied.
func (r *request) passOnReason(reply *Reply) {
	if denial := r.denial.Load(); denial != nil && denial.Reason != "" && reply.Outcome == outcome.Denied {
		reply.OwnerSaid = string(denial.Reason)
		reply.Reason += ". The owner's reason: " + payload.Escape(reply.OwnerSaid)
	}
}
