package phone

import (
	"context"
	"errors"
	"slices"

	"github.com/pulse-qr/pulse-qr/internal/act/phonekind"
	"github.com/pulse-qr/pulse-qr/internal/link/message"
	"github.com/pulse-qr/pulse-qr/internal/phone/passkey"
	"github.com/pulse-qr/pulse-qr/pulse"
)

// browserKeys is a browser's KeyStore.
type browserKeys struct {
	browser  passkey.Authenticator
	practice bool // it seals nothing
}

func (k browserKeys) Seal(ctx context.Context, secret []byte) (_ []byte, err error) {
	wrapped := passkey.Wrapped{Secret: secret}
	if !k.practice {
		wrapped, err = passkey.Wrap(ctx, k.browser, secret)
	}
	if err != nil {
		return nil, err
	}
	return wrapped.Encode()
}

func (k browserKeys) Unseal(ctx context.Context, sealed []byte) ([]byte, error) {
	wrapped, err := passkey.Parse(sealed)
	if err != nil {
		return nil, err
	}
	return wrapped.Unwrap(ctx, k.browser)
}

// SetUpForPractice is SetUp for a browser whose passkeys will not do. The key is stored in the open,
// so the phone says that when it pairs, and no workstation gives it more than the practice route.
func (p *Phone) SetUpForPractice(ctx context.Context) error {
	if p.config.Authenticator == nil {
		return errors.New("only a browser can be set up for practice")
	}
	return p.setUp(ctx, browserKeys{practice: true}, "")
}

// loadKind finds out what this phone is.
func (p *Phone) loadKind() error {
	if p.config.Authenticator == nil {
		return nil
	}
	sealed, err := p.store.SealedSecret()
	if err != nil {
		return err
	}
	p.wrapped, err = passkey.Parse(sealed)
	p.kind = phonekind.Kind{Browser: true, Passkey: p.wrapped.Credential}
	return err
}

func (p *Phone) describeKind(v *View) {
	v.Kind, v.KindNote, v.Verifying = p.kind.Name(), p.kind.Risk(), p.verifying
	if p.kind.HasPasskey() {
		v.KindNote += " So a workstation gives it only the practice route, until its operator allows more."
	}
}

// verification is the passkey's one prompt for all that a sitting approves. Approve
// begins it in one event, waits outside the loop, and signs in another event.
type verification struct {
	passkey    passkey.Wrapped
	challenges []pulse.Hash // in the listing's order
	selection  message.Selection
	assertion  *message.Assertion // nil until the passkey has answered
}

// Approvals that the passkey does not cover.
var (
	errVerifyFirst  = errors.New("the passkey must verify you first")
	errChangedSince = errors.New("the request was renewed or changed while the passkey verified you; approve again")
)

// checkOwnerIsThere begins a passkey's verification if there is none yet, and else holds the approvals to it.
func (p *Phone) checkOwnerIsThere(s *sitting, approved []*act, v *verification) error {
	if !p.kind.HasPasskey() {
		return p.checkFreshUnlock()
	}
	if v.assertion != nil {
		if slices.ContainsFunc(approved, func(a *act) bool { return !slices.Contains(v.challenges, a.hash) }) {
			return errChangedSince
		}
		return nil
	}
	if p.verifying {
		return errors.New("answer the passkey's prompt first")
	}
	var indexes []int
	for _, a := range slices.SortedFunc(slices.Values(approved), func(a, b *act) int { return a.index - b.index }) {
		v.challenges, indexes = append(v.challenges, a.hash), append(indexes, a.index)
	}
	v.passkey, v.selection, p.verifying = p.wrapped, message.Select(s.listing, indexes), true
	return errVerifyFirst
}

// verify blocks while the passkey prompts.
func (p *Phone) verify(v *verification) error {
	defer p.event(func() { p.verifying = false })
	return p.prompt(func() error {
		assertion, err := v.passkey.Assert(context.Background(), p.config.Authenticator, v.challenges)
		if err == nil {
			v.assertion = message.NewAssertion(assertion, v.passkey.Credential, v.selection)
		}
		return err
	})
}
