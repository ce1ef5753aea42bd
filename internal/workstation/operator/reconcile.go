package operator

import (
	"context"

	"github.com/pulse-qr/pulse-qr/client"
	"github.com/pulse-qr/pulse-qr/internal/workstation"
	"github.com/pulse-qr/pulse-qr/internal/workstation/delegateserver"
	"github.com/pulse-qr/pulse-qr/internal/workstation/settings"
	"github.com/pulse-qr/pulse-qr/pulse"
)

// Reconcile looks up one of a delegate's acts, and answers in Status.Reconciled. Delegate is
// a name, or the public key of one that was removed. None means the only delegate.
type Reconcile struct{ Delegate, ID string }

func (c Reconcile) run(w *workstation.Workstation) error {
	_, err := c.lookUp(w)
	return err
}

func (c Reconcile) lookUp(w *workstation.Workstation) (*client.Result, error) {
	var key pulse.PublicKey
	if key.UnmarshalText([]byte(c.Delegate)) != nil {
		var present settings.Settings
		for _, d := range w.Views.Get().Delegates {
			present.Delegates = append(present.Delegates, settings.Delegate{Name: d.Name, Key: d.Key})
		}
		named, err := present.DelegateNamed(c.Delegate)
		if err != nil {
			return nil, err
		}
		key = named.Key
	}
	reply, err := w.ReconcileAsOperator(context.Background(), key, c.ID)
	return new(delegateserver.ResultOf(reply)), err
}
