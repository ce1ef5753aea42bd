package workstationui

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"

	"github.com/pulse-qr/pulse-qr/internal/act/outcome"
	"github.com/pulse-qr/pulse-qr/internal/act/payload"
	"github.com/pulse-qr/pulse-qr/internal/ui/widgets"
	"github.com/pulse-qr/pulse-qr/internal/workstation"
	"github.com/pulse-qr/pulse-qr/internal/workstation/route/practice"
	"github.com/pulse-qr/pulse-qr/pulse"
)

// practiceRequest is the window's own request, while it is under way.
type practiceRequest struct {
	id       string
	withdraw context.CancelFunc
}

// practise asks as a delegate would, with simulated money.
func (u *ui) practise() {
	u.turnTo(nowTab)
	if u.practice != nil {
		return
	}
	ctx, withdraw := context.WithCancel(u.ctx)
	id := "practice-" + rand.Text()[:12]
	u.practice = &practiceRequest{id, withdraw}
	widgets.Go(func() error {
		defer withdraw()
		key, err := u.Delegate()
		if err != nil {
			return err
		}
		// A request that was queued shows its outcome by itself. One that was refused at once needs a banner.
		queued := false
		reply := u.w.Request(ctx, workstation.Ask{
			Caller: workstation.Caller{Delegate: key.Public(), SharesUser: true}, ID: id, Route: practice.Name,
			Values: func(payload.Form, workstation.FileCopier) ([]payload.Arg, error) {
				return []payload.Arg{
					{Name: "to", Value: "Ada's Bakery"},
					{Name: "amount", Value: "12.50"},
					{Name: "memo", Value: "Practice. No real money moves."},
				}, nil
			},
			Sign: func(_ context.Context, challenge pulse.Challenge) (pulse.Request, error) {
				return pulse.SignRequest(key, challenge)
			},
			Progress: func(string, workstation.Stage) { queued = true },
		})
		if !queued && reply.Outcome != outcome.Allow {
			return cmp.Or(reply.Cause, errors.New(reply.Reason))
		}
		return nil
	}, func(err error) {
		u.practice = nil
		u.showError(err)
	})
}
