package route

import (
	"context"
	"fmt"
	"io"
	"slices"

	"github.com/pulse-qr/pulse-qr/internal/act/document"
	"github.com/pulse-qr/pulse-qr/internal/act/payload"
	"github.com/pulse-qr/pulse-qr/internal/workstation/route/contents"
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
	// Shows names the file fields that the bundle covers whole. The others are added to it.
	Shows []string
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

// Describe makes what the owner reads of an act besides its fields: what its kind
// says, its preview, and its files. The caller closes the description, also after
// an error, when its documents tell the operator what went wrong.
func (r *Route) Describe(ctx context.Context, in Input) (Description, error) {
	call, err := r.callWithFiles(in)
	if err != nil {
		return Description{}, err
	}
	var description Description
	if kind, ok := r.Kind.(Describer); ok {
		description, err = kind.Describe(ctx, call)
		if err != nil {
			return Description{}, err
		}
	}
	if r.HasPreview() {
		previewed, err := r.runPreview(ctx, call, in)
		if err != nil {
			return Description{Bundle: previewed, State: description.State}, err
		}
		description.Add(previewed)
	}
	if err := description.addFiles(ctx, call); err != nil {
		return Description{State: description.State}, err
	}
	return description, nil
}

// Describes reports whether [Route.Describe] can have anything to say.
func (r *Route) Describes() bool {
	_, describer := r.Kind.(Describer)
	isFile := func(f payload.Field) bool { return f.Type == payload.File }
	return describer || r.HasPreview() || slices.ContainsFunc(r.Form.Fields, isFile)
}

func (d *Description) addFiles(ctx context.Context, call Call) error {
	var reader contents.Reader
	for _, v := range call.Act.Values {
		if slices.Contains(d.Shows, v.Field.Name) {
			continue
		}
		for i, path := range call.Files.Paths(v.Field.Name) {
			documents, err := reader.Describe(ctx, path, v.Files[i], d.Room())
			if err != nil {
				return fmt.Errorf("%s: %w", payload.Quote(v.Files[i].Name), err)
			}
			d.Documents = append(d.Documents, documents...)
		}
	}
	return nil
}
