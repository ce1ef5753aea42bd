package lab

import (
	"context"
	"crypto/rand"
	"errors"
	"strings"
	"time"

	"github.com/pulse-qr/pulse-qr/gate"
	"github.com/pulse-qr/pulse-qr/internal/link/message"
	"github.com/pulse-qr/pulse-qr/internal/phone"
	"github.com/pulse-qr/pulse-qr/internal/sim/rig"
	"github.com/pulse-qr/pulse-qr/internal/workstation"
	"github.com/pulse-qr/pulse-qr/internal/workstation/route/practice"
	"github.com/pulse-qr/pulse-qr/internal/workstation/route/signing"
	"github.com/pulse-qr/pulse-qr/pulse"
	"github.com/pulse-qr/pulse-qr/qrwire"
)

const delegate = "local"

// Lease returns the lease of the lab's delegate, or nil.
func (*Lab) Lease(v workstation.View) *gate.Lease {
	for _, d := range v.Delegates {
		if d.Name == delegate {
			return d.Lease
		}
	}
	return nil
}

// request is one of the lab's own, on the workstation's screen.
type request struct {
	*rig.Pending
	challenge pulse.Challenge
}

var payments = [][]string{
	{"to=Ada's Bakery", "amount=12.50", "memo=Lunch for the team"},
	{"to=Harbour Freight Yard", "amount=8.00", "memo=Invoice 2041"},
	{"to=Café Núñez", "amount=4.25"},
}

// ask submits the next of the payments.
func (l *Lab) ask(ctx context.Context) (*request, error) {
	var turn int
	l.change(func(*View) { turn, l.asked = l.asked, l.asked+1 })
	return l.submit(ctx, rig.NewAsk(l.Delegate, practice.Name, payments[turn%len(payments)]...))
}

// submit returns once the request is on the screen. A refusal is its error.
func (l *Lab) submit(ctx context.Context, ask workstation.Ask) (*request, error) {
	ask.ID = "lab-" + strings.ToLower(rand.Text()[:8])
	sign, signed := ask.Sign, make(chan pulse.Challenge, 1)
	ask.Sign = func(ctx context.Context, challenge pulse.Challenge) (pulse.Request, error) {
		select {
		case signed <- challenge:
		default: // a fresh challenge, for an owner who reads long
		}
		return sign(ctx, challenge)
	}
	l.say("The agent's request waits for its turn.")
	r := &request{Pending: l.Submit(ask)}
	err := l.until(ctx, func(w workstation.View, _ phone.View) bool {
		return r.ended() || w.Act != nil && w.Act.ID == ask.ID
	})
	switch {
	case err != nil:
		r.end()
		return nil, err
	case r.ended():
		return nil, refusal(r.Wait())
	}
	r.challenge = <-signed
	return r, nil
}

func (r *request) ended() bool {
	select {
	case <-r.Done():
		return true
	default:
		return false
	}
}

func (r *request) wait(ctx context.Context) (workstation.Reply, error) {
	defer context.AfterFunc(ctx, r.Withdraw)()
	return r.Wait(), ctx.Err()
}

// end withdraws the request if it still waits.
func (r *request) end() {
	r.Withdraw()
	r.Wait()
}

// freePhone puts away whatever the simulated phone shows.
func (l *Lab) freePhone() {
	if !l.options.RealPhone {
		l.Phone.Dismiss()
	}
}

// approved asks, and returns the first approval that the webcam's recorder gets. The simulated owner gives it unasked.
func (l *Lab) approved(ctx context.Context, recorded <-chan *message.Approval) (*request, *message.Approval, error) {
	l.freePhone()
	r, err := l.ask(ctx)
	if err != nil {
		return nil, nil, err
	}
	l.say("The owner approves this payment on the phone, and shows its code to the webcam.")
	id := pulse.HashOf(r.challenge)
	if !l.options.RealPhone {
		err = l.until(ctx, func(_ workstation.View, p phone.View) bool {
			if p.Act != nil && p.Act.ID != id {
				l.freePhone()
			}
			return r.ended() || p.Act != nil && p.Act.ID == id
		})
		if err == nil {
			err = pause(ctx, time.Second) // for the audience to see the act
		}
		if err == nil {
			_ = l.ReadAndApprove(id) // the audience may have answered first
		}
	}
	for err == nil {
		select {
		case approval := <-recorded:
			if approval.Answers(r.challenge) {
				return r, approval, nil
			}
		case <-ctx.Done():
			err = ctx.Err()
		case <-r.Done():
			if len(recorded) == 0 {
				err = refusal(r.Wait())
			}
		}
	}
	r.end()
	return nil, nil, err
}

// present hands the gate an approval, as a scanner would, and tells its verdict.
func (l *Lab) present(
	ctx context.Context, approval *message.Approval, linger time.Duration, what, why string,
) error {
	frame, err := qrwire.Single(qrwire.ToWebcam, message.Pack(approval))
	if err != nil {
		return err
	}
	verdict := l.Workstation.Receive(frame.Text)
	if verdict.State == "" || verdict.State == pulse.Live {
		return errors.New("the gate did not refuse as expected; it said: " + verdict.Reason)
	}
	if verdict.Quiet {
		l.note(Answer{Word: string(verdict.State), Reason: verdict.Reason}) // follow leaves these out
	}
	l.conclude(Blocked, "Blocked: "+what, string(verdict.State)+". "+why)
	return pause(ctx, linger)
}

// cover has the owner grant a new ticket, if the present one lacks the route.
func (l *Lab) cover(ctx context.Context, route string) error {
	covers := func(v workstation.View, _ phone.View) (found bool) {
		if lease := l.Lease(v); lease != nil {
			_, found = lease.Terms.Ticket.Scope.Find(route)
		}
		return found
	}
	if covers(l.Workstation.Views.Get(), phone.View{}) {
		return nil
	}
	l.say("First the owner grants a ticket that covers " + route + ", on the phone.")
	if err := l.propose(ctx); err != nil {
		return err
	}
	return l.until(ctx, covers)
}

// propose proposes a ticket for the lab's routes, which a simulated owner grants.
func (l *Lab) propose(ctx context.Context) error {
	if err := l.Workstation.Propose(delegate, practice.Name, signing.GitName); err != nil || l.options.RealPhone {
		return err
	}
	return l.grant(ctx)
}

// grant has the simulated owner grant what is proposed.
func (l *Lab) grant(ctx context.Context) error {
	l.freePhone()
	if err := l.until(ctx, func(_ workstation.View, p phone.View) bool { return p.Proposal != nil }); err != nil {
		return err
	}
	if proposal := l.Phone.Views.Get().Proposal; proposal != nil {
		l.Phone.MarkTermsRead(proposal.ID, proposal.Suggested)
		if err := l.Phone.Grant(proposal.ID, proposal.Suggested); err != nil {
			return err
		}
	}
	defer l.freePhone()
	return l.until(ctx, func(_ workstation.View, p phone.View) bool { return p.Proposal == nil || p.Proposal.Enrolled })
}

// until waits for a condition with no deadline, since the audience may keep the lens covered for
// any time.
func (l *Lab) until(ctx context.Context, done func(workstation.View, phone.View) bool) error {
	for !done(l.Workstation.Views.Get(), l.Phone.Views.Get()) {
		if err := pause(ctx, rig.FrameTime); err != nil {
			return err
		}
	}
	return nil
}

func pause(ctx context.Context, span time.Duration) error {
	select {
	case <-time.After(span):
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}
