package route

import (
	"context"
	"errors"
	"io"
)

// Attachment asks the delegate for more than an act's fields, such as git objects. It
// is outside the payload and is only the delegate's word, so a kind must check all that
// it reads against the payload. Only [Describer.Describe] may call it, one call at a time.
type Attachment func(ctx context.Context, question []byte, read func(answer io.Reader) error) error

// Surveyor is a kind with something to tell a delegate before it can ask for an act, such as a remote's refs.
type Surveyor interface {
	// Survey changes nothing. The owner is not asked, and the call has only secrets.
	Survey(context.Context, Call) ([]byte, error)
}

// Survey returns what the route's kind tells a delegate beforehand.
func (r *Route) Survey(ctx context.Context, secret func(string) ([]byte, bool)) ([]byte, error) {
	kind, ok := r.Kind.(Surveyor)
	if !ok {
		return nil, errors.New("that route has no remote to look at, as a [git] route has")
	}
	secrets, err := r.secretValues(r.Secrets, secret)
	if err != nil {
		return nil, err
	}
	return kind.Survey(ctx, Call{Form: r.Form, Secrets: secrets})
}
