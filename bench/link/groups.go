package main

import (
	"fmt"
	"time"

	"github.com/pulse-qr/pulse-qr/internal/act/outcome"
	"github.com/pulse-qr/pulse-qr/internal/sim/optics"
	"github.com/pulse-qr/pulse-qr/internal/sim/rig"
	"github.com/pulse-qr/pulse-qr/internal/workstation"
	"github.com/pulse-qr/pulse-qr/qrwire"
)

const (
	groupActs  = 10
	groupSeeds = 20
	groupGoal  = 3 * time.Second
	// groupAim leaves the permits' 30 seconds room for a miss to be measured.
	groupAim = 24 * time.Second
)

// approveTen times ten payments from aiming the webcam until the last is dispatched.
// The phone does not see the monitor.
func (a *apps) approveTen(profile optics.Profile, seed uint64, inOrder bool) (took time.Duration, err error) {
	var asks []workstation.Ask
	var pending []*rig.Pending
	for i := range groupActs {
		asks = append(asks, rig.NewAsk(a.Delegate, "pay", fmt.Sprint("to=Payee ", i), "amount=0.01"))
		if !inOrder {
			pending = append(pending, a.Submit(asks[i]))
		}
	}
	if inOrder {
		pending, err = a.SubmitGroup(asks...)
	}
	a.Phone.Dismiss()
	if err == nil {
		err = a.AnswerList()
	}
	if err != nil {
		return never, err
	}
	l := &appLink{
		apps:   a,
		screen: func() qrwire.Frame { return a.Phone.Views.Get().Frame },
		receive: func(text string) bool {
			a.Workstation.Receive(text)
			a.SettleRunning()
			return a.Workstation.Views.Get().Act == nil
		},
	}
	took, err = l.filmFrom(profile, seed, aimOf(seed)%groupAim)
	a.Phone.Dismiss()
	for _, request := range pending {
		if took == never {
			a.withdraw(request)
		} else if reply := request.Wait(); reply.Outcome != outcome.Allow {
			err = fmt.Errorf("one of ten acts ended as %s: %s", reply.Outcome, reply.Reason)
		}
	}
	return took, err
}

func (r *report) groups(a *apps) error {
	profile := optics.FairWebcam
	fmt.Printf("\nFrom aiming the %s, at any moment, until ten acts are all dispatched, in ms.\n", profile.Name)
	fmt.Fprintln(r, "acts\tmedian\tp95\tslowest")
	for _, name := range []string{"a group", "separate"} {
		var all times
		for _, seed := range seeds(groupSeeds) {
			if err := a.Workstation.SetCamera(fmt.Sprint(name, seed)); err != nil {
				return err
			}
			// Every other run is the first approval that this camera sees.
			if seed%2 == 0 {
				if _, _, err := a.approve(profile, seed+otherPose); err != nil {
					return err
				}
			}
			took, err := a.approveTen(profile, seed, name == "a group")
			if err != nil {
				return err
			}
			all = append(all, took)
		}
		slowest := all.percentile(100)
		fmt.Fprintf(r, "%s\t%s\t%s\t%s\n", name, ms(all.median()), ms(all.percentile(95)), ms(slowest))
		r.judge(slowest <= groupGoal, "ten acts, %s, at most %s ms (%s)", name, ms(slowest), ms(groupGoal))
	}
	return r.Flush()
}
