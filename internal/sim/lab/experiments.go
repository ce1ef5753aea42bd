package lab

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/pulse-qr/pulse-qr/internal/act/outcome"
	"github.com/pulse-qr/pulse-qr/internal/link/message"
	"github.com/pulse-qr/pulse-qr/internal/phone"
	"github.com/pulse-qr/pulse-qr/internal/workstation"
	"github.com/pulse-qr/pulse-qr/pulse"
)

// linger leaves a refused request on the screen, so that the audience sees it still waiting.
const linger = 4 * time.Second

func (l *Lab) setUp(ctx context.Context) error {
	const ready = "Press “Ask for a payment”, then approve or deny it on the phone. After that, try to fool the gate."
	if l.dir != "" {
		// This is slow on purpose, so it waits until the lab is ready.
		defer l.running.Go(func() { _ = l.Workstation.ChangePassphrase(l.RecoveryKey, Passphrase) })
	}
	if l.Workstation.Views.Get().Paired() {
		l.remarkNow("Still paired from last time", ready)
		return nil
	}
	if err := l.Workstation.StartPairing(); err != nil {
		return err
	}
	if l.options.RealPhone {
		l.remarkNow("Pair the phone",
			"Follow the workstation's steps: pair, and grant the ticket. Then ask for a payment.")
		return nil
	}
	l.say("The two apps are pairing, and the owner is granting a ticket for the practice route.")
	err := l.until(ctx, func(_ workstation.View, p phone.View) bool {
		return p.Pairing != nil && p.Pairing.Code != ""
	})
	if err == nil {
		code := l.Workstation.Views.Get().PairingCode
		err = errors.Join(l.Phone.ConfirmPairing(code), l.Workstation.ConfirmPairing(code))
	}
	if err == nil {
		err = l.grant(ctx)
	}
	l.remarkNow("Paired, with a practice ticket", ready)
	return err
}

func (l *Lab) remarkNow(title, story string) {
	l.change(func(v *View) { v.Title, v.Story = title, story })
}

// Ask has the delegate ask for a payment, and leaves the answer to the audience.
func (l *Lab) Ask() {
	l.try("An agent asks to pay", func(ctx context.Context) error {
		l.freePhone()
		r, err := l.ask(ctx)
		if err != nil {
			l.tellRefusal(err)
			return nil
		}
		defer r.end()
		l.say("The agent holds no credentials, so it waits. Read the act on the phone, and approve or deny it.")
		reply, err := r.wait(ctx)
		if reply.Outcome == outcome.Allow {
			l.conclude(Allowed, "Allowed: paid once",
				"ALLOW. The gate saw a permit for this exact act, and a pulse under five seconds old. "+
					"It spent both, then dispatched once.")
		} else {
			l.tellRefusal(refusal(reply))
		}
		return err
	})
}

// Lapse holds a true approval back until its pulse is too old.
func (l *Lab) Lapse() {
	l.try("Prepare an intent, and let it lapse", func(ctx context.Context) error {
		approvals, stop := l.webcam.record(true)
		defer stop()
		r, approval, err := l.approved(ctx, approvals)
		if err != nil {
			return err
		}
		defer r.end()
		for left := pulse.Window.Duration(); left > 0; left -= time.Second {
			l.say(fmt.Sprintf("The owner has approved, but the lab keeps the code from the webcam. "+
				"Its pulse has %d s to live.", left/time.Second))
			if err := pause(ctx, time.Second); err != nil {
				return err
			}
		}
		return l.present(ctx, approval, linger, "lapsed approval",
			"The signatures are true, but a pulse lives five seconds. "+
				"A prepared intent is not a payment, and the phone does not refund its budget.")
	})
}

// Replay films an approval as it pays, and shows the film again.
func (l *Lab) Replay() {
	l.try("Replay an approval", func(ctx context.Context) error {
		approvals, stop := l.webcam.record(false)
		defer stop()
		r, approval, err := l.approved(ctx, approvals)
		if err != nil {
			return err
		}
		defer r.end()
		if reply, err := r.wait(ctx); err != nil || reply.Outcome != outcome.Allow {
			return errors.Join(err, refusal(reply))
		}
		l.say("That paid once, and the lab filmed the phone's code. Now it shows the film to the gate.")
		if err := pause(ctx, linger/2); err != nil {
			return err
		}
		return l.present(ctx, approval, 0, "replayed approval",
			"The payment that both apps show is the first and only one. "+
				"The gate spent its permit and pulse before it dispatched, so the film paid nothing.")
	})
}

// Forge has the delegate approve its own request, with its own key.
func (l *Lab) Forge() {
	l.try("Forge an approval", func(ctx context.Context) error {
		l.freePhone()
		r, err := l.ask(ctx)
		if err != nil {
			return err
		}
		defer r.end()
		v := l.Workstation.Views.Get()
		if v.Act == nil {
			return errors.New("the request ended before anything was forged; try again")
		}
		policy := v.Act.Lease.Terms.Policy
		beat, beatErr := pulse.Sign(l.Delegate, pulse.Pulse{
			Binding: policy.Binding, PolicyHash: pulse.HashOf(policy), Session: r.challenge.Session,
			Counter: 1 << 20, IssuedAt: v.Now, ExpiresAt: v.Now + pulse.Window,
		})
		permit, permitErr := pulse.Sign(l.Delegate, pulse.Permit{
			Binding:       policy.Binding,
			ChallengeHash: pulse.HashOf(r.challenge),
			RevokesHash:   pulse.HashOf([]pulse.Revoke{}),
			ExpiresAt:     beat.ExpiresAt,
		})
		if err := errors.Join(beatErr, permitErr); err != nil {
			return err
		}
		return l.present(ctx, message.NewApproval(pulse.Approval{Permit: permit, Pulse: beat}), linger,
			"forged approval",
			"The agent made a well-formed approval of its own request, and signed it itself. "+
				"Only the paired phone's key counts.")
	})
}

// Revoke has the owner revoke the ticket, and the delegate ask again.
func (l *Lab) Revoke() {
	l.try("Revoke the ticket", func(ctx context.Context) error {
		lease := l.Lease(l.Workstation.Views.Get())
		if lease == nil || lease.Revoked {
			return errors.New("there is no ticket to revoke; press “New ticket” first")
		}
		l.say("The owner revokes the ticket on the phone, and shows its code to the webcam.")
		err := l.Workstation.Look(true)
		if err == nil && !l.options.RealPhone {
			err = l.Phone.Revoke(lease.Terms.Policy.TicketHash)
		}
		if err == nil {
			err = l.until(ctx, func(w workstation.View, _ phone.View) bool {
				return l.Lease(w) != nil && l.Lease(w).Revoked
			})
		}
		if err != nil {
			return err
		}
		r, err := l.ask(ctx)
		if err == nil {
			r.end()
			return errors.New("the request was not refused: another ticket must have been granted")
		}
		if r, _ := errors.AsType[refused](err); r.outcome != outcome.Revoked {
			return err
		}
		l.conclude(Blocked, "Blocked: revoked ticket",
			"The gate has stored the revoke, and the agent has asked again. "+err.Error())
		return nil
	})
}

// Renew proposes a new practice ticket, which the simulated owner grants.
func (l *Lab) Renew() {
	l.try("A new ticket", func(ctx context.Context) error {
		l.say("The workstation proposes a ticket. " +
			"The owner sets its limits on the phone, which revokes the old one in the same step.")
		return l.propose(ctx)
	})
}
