package workstationui

import (
	"context"
	"crypto/rand"
	"errors"

	"github.com/pulse-qr/pulse-qr/internal/act/outcome"
	"github.com/pulse-qr/pulse-qr/internal/sim/rig"
	"github.com/pulse-qr/pulse-qr/internal/ui/widgets"
	"github.com/pulse-qr/pulse-qr/internal/workstation"
	"github.com/pulse-qr/pulse-qr/internal/workstation/route"
)

// practice is the window's own request, while it is under way.
type practice struct {
	id       string
	withdraw context.CancelFunc
}

// practise asks as a delegate would, with simulated money.
func (u *ui) practise() {
	if u.turnTo(nowTab); u.practice != nil {
		return
	}
	ctx, withdraw := context.WithCancel(u.ctx)
	id := "practice-" + rand.Text()[:12]
	u.practice = &practice{id, withdraw}
	widgets.Go(func() error {
		defer withdraw()
		key, err := u.Delegate()
		if err != nil {
			return err
		}
		ask := rig.NewAsk(key, route.Pay, "to=Ada's Bakery", "amount=12.50", "memo=Practice. No real money moves.")
		// A request that gets its turn shows its own outcome.
		taken := false
		ask.ID, ask.SharesUser, ask.Progress = id, true, func(string, workstation.Stage) { taken = true }
		if reply := u.w.Request(ctx, ask); !taken && reply.Outcome != outcome.Allow {
			return errors.New(reply.Reason)
		}
		return nil
	}, func(err error) {
		u.practice = nil
		u.header.problem.SetError(err)
	})
}
