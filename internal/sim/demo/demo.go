// Package demo plays the main job with no window and no camera. Both apps are
// real, and see each other only through rendered, degraded and scanned pictures;
// light, money and the two people's taps are simulated.
package demo

import (
	"context"
	"errors"
	"fmt"
	"os"
	"time"

	"github.com/pulse-qr/pulse-qr/internal/act/outcome"
	"github.com/pulse-qr/pulse-qr/internal/phone"
	"github.com/pulse-qr/pulse-qr/internal/sim/rig"
	"github.com/pulse-qr/pulse-qr/internal/workstation"
	"github.com/pulse-qr/pulse-qr/internal/workstation/route/practice"
	"github.com/pulse-qr/pulse-qr/qrwire"
)

// Act is how one request ended.
type Act struct {
	State     outcome.Outcome `json:"state"`
	Reason    string          `json:"reason"`
	Route     string          `json:"route"`
	Fields    []string        `json:"fields"`
	Output    string          `json:"output"`
	Receipt   int64           `json:"receipt"`
	Simulated string          `json:"simulated"`
	// Millis is the time from the owner's tap to the delegate's reply.
	Millis float64 `json:"ms"`
}

// Audience is told what happens. Shown is called from other goroutines, one for each side.
type Audience struct {
	Say      func(text string)
	Shown    func(side string, frame qrwire.Frame) error
	Approval func(first qrwire.Frame) error
	Ended    func(Act) error
}

// Run pairs, and then has one act approved, one denied and one cut off by a revoke, in a temporary folder.
func Run(ctx context.Context, skew time.Duration, audience Audience) (err error) {
	dir, err := os.MkdirTemp("", "pulse-qr-demo-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	r, err := rig.New(dir, rig.Options{Live: true, Skew: skew})
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, r.Close()) }()
	ctx, stop := context.WithCancel(ctx)
	filmed := make(chan error, 2)
	go func() {
		filmed <- film(r.Workstation.Views.Watch(ctx), "agent", audience, func(v workstation.View) qrwire.Frame {
			return v.Frame
		})
	}()
	go func() {
		filmed <- film(r.Phone.Views.Watch(ctx), "phone", audience, func(v phone.View) qrwire.Frame { return v.Frame })
	}()
	err = play(ctx, r, audience)
	stop()
	return errors.Join(err, <-filmed, <-filmed)
}

func film[V any](views func(func(V) bool), side string, audience Audience, frameOf func(V) qrwire.Frame) error {
	var last qrwire.Frame
	for view := range views {
		if frame := frameOf(view); frame != last && frame.Text != "" {
			last = frame
			if audience.Shown != nil {
				if err := audience.Shown(side, frame); err != nil {
					return err
				}
			}
		}
	}
	return nil
}

func play(ctx context.Context, r *rig.Rig, audience Audience) error {
	audience.Say("Both apps are real. Light, money and the owner's taps are simulated.")
	if err := errors.Join(r.Pair(), ctx.Err()); err != nil {
		return err
	}
	audience.Say("Paired: both screens showed the same six groups.")
	if err := r.Grant(nil); err != nil {
		return err
	}
	audience.Say("The owner granted a ticket for the practice route.")

	approve := func(act *phone.ActView) error {
		if err := r.ReadAndApprove(act.ID); err != nil {
			return err
		}
		return audience.Approval(r.Phone.Views.Get().Frame)
	}
	deny := func(act *phone.ActView) error { return r.Phone.Deny(act.ID) }
	revoke := func(*phone.ActView) error { return r.Phone.Revoke(r.Phone.Views.Get().Workstations[0].Tickets[0].Hash) }
	for _, scene := range []struct {
		fields []string
		tap    string
		do     func(*phone.ActView) error
		want   outcome.Outcome
	}{
		{[]string{"to=Café São Tomé", "amount=12.50"}, "approves", approve, outcome.Allow},
		{[]string{"to=An unknown account", "amount=80"}, "denies it", deny, outcome.Denied},
		{[]string{"to=An unknown account", "amount=79"}, "revokes the ticket", revoke, outcome.Revoked},
	} {
		audience.Say(fmt.Sprintf("\nA script asks: pay %q", scene.fields))
		pending := r.Ask(practice.Name, scene.fields...)
		act, err := r.Review()
		if err := errors.Join(err, ctx.Err()); err != nil {
			return err
		}
		audience.Say(fmt.Sprintf("The owner reads it on the phone, and %s.", scene.tap))
		tapped := time.Now()
		if err := scene.do(act); err != nil {
			return err
		}
		reply, err := r.Finish(pending)
		if err != nil {
			return err
		}
		err = audience.Ended(Act{
			reply.Outcome, reply.Reason, practice.Name, scene.fields, string(reply.Output), reply.Receipt,
			"light and money", float64(time.Since(tapped).Microseconds()) / 1000,
		})
		if err != nil || reply.Outcome != scene.want {
			return errors.Join(err, fmt.Errorf("the demo expected %s, and got %s", scene.want, reply.Outcome))
		}
	}
	return nil
}
