package route

import (
	"context"
	"io"

	"github.com/pulse-qr/pulse-qr/internal/act/document"
)

// Describer is a kind that has more to show of an act than its fields and files.
type Describer interface {
	// Describe changes nothing, and may be slow. It must return when ctx ends. An error
	// refuses the act and goes to the delegate, so it must hold nothing that is for the owner alone.
	Describe(context.Context, Call) (Description, error)
}

// Description is what the owner reads of one act, and what its kind learnt in making that.
type Description struct {
	document.Bundle
	// State comes back in [Call.State] for Prepare, so that what was shown is what runs.
	// If it is an [io.Closer], it is closed when the request ends.
	State any
}

// Close releases the description's state.
func (d Description) Close() {
	if closer, ok := d.State.(io.Closer); ok {
		closer.Close()
	}
}

// Describe makes what the owner reads of an act besides its fields. The caller closes the description.
func (r *Route) Describe(ctx context.Context, in Input) (Description, error) {
	call, err := r.callWithFiles(in)
	if err != nil {
		return Description{}, err
	}
	if kind, ok := r.Kind.(Describer); ok {
		return kind.Describe(ctx, call)
	}
	return Description{}, nil
}
