package rig

import (
	"bytes"
	"context"
	"errors"
	"strings"
	"sync"

	"github.com/pulse-qr/pulse-qr/internal/act/payload"
	"github.com/pulse-qr/pulse-qr/internal/phone"
	"github.com/pulse-qr/pulse-qr/internal/workstation"
	"github.com/pulse-qr/pulse-qr/pulse"
)

// Pair does what operator and owner do to pair. It leaves the practice route proposed.
func (r *Rig) Pair() error {
	if err := r.Workstation.StartPairing(); err != nil {
		return err
	}
	err := r.Until("the pairing code", func(w workstation.View, p phone.View) bool {
		return w.PairingCode != "" && p.Pairing != nil && p.Pairing.Code != ""
	})
	if err != nil {
		return err
	}
	// Each side is given the other's code, so the pairing fails unless they match.
	onWorkstation, onPhone := r.Workstation.Views.Get().PairingCode, r.Phone.Views.Get().Pairing.Code
	return errors.Join(r.Phone.ConfirmPairing(onWorkstation), r.Workstation.ConfirmPairing(onPhone))
}

// Grant has the owner grant the ticket that is proposed, after edit if it is given.
func (r *Rig) Grant(edit func(*phone.Terms)) error {
	err := r.Until("the proposal", func(_ workstation.View, p phone.View) bool { return p.Proposal != nil })
	if err != nil {
		return err
	}
	proposal := r.Phone.Views.Get().Proposal
	terms := proposal.Suggested.Clone()
	if edit != nil {
		edit(&terms)
	}
	r.Phone.MarkTermsRead(proposal.ID, terms)
	if err := r.Phone.Grant(proposal.ID, terms); err != nil {
		return err
	}
	defer r.Phone.Dismiss()
	return r.Until("the enrolment", func(_ workstation.View, p phone.View) bool {
		return p.Proposal != nil && p.Proposal.Enrolled
	})
}

// NewAsk is a request with NAME=VALUE fields, from a delegate that runs as another OS user.
func NewAsk(delegate pulse.Key, route string, fields ...string) workstation.Ask {
	var args []payload.Arg
	for _, field := range fields {
		name, value, _ := strings.Cut(field, "=")
		args = append(args, payload.Arg{Name: name, Value: value})
	}
	return NewAskWith(delegate, route, args)
}

// NewAskWith is NewAsk for values that NAME=VALUE cannot write, such as a batch's.
func NewAskWith(delegate pulse.Key, route string, args []payload.Arg) workstation.Ask {
	return workstation.Ask{
		Caller: workstation.Caller{Delegate: delegate.Public()}, Route: route,
		Values: func(payload.Form, workstation.FileCopier) ([]payload.Arg, error) { return args, nil },
		Sign: func(_ context.Context, challenge pulse.Challenge) (pulse.Request, error) {
			return pulse.SignRequest(delegate, challenge)
		},
	}
}

// WithFile adds a file to a request's values.
func WithFile(ask workstation.Ask, field, name string, contents []byte) workstation.Ask {
	others := ask.Values
	ask.Values = func(form payload.Form, copyFile workstation.FileCopier) ([]payload.Arg, error) {
		args, err := others(form, copyFile)
		if err != nil {
			return nil, err
		}
		declared, _ := form.Field(field)
		file, err := copyFile(declared, name, bytes.NewReader(contents))
		return append(args, file), err
	}
	return ask
}

// Pending is a request under way.
type Pending struct {
	// Withdraw is the delegate hanging up.
	Withdraw context.CancelFunc
	done     chan struct{}
	reply    workstation.Reply
}

// Ask submits a request of the local delegate's.
func (r *Rig) Ask(route string, fields ...string) *Pending {
	return r.Submit(NewAsk(r.Delegate, route, fields...))
}

// Submit returns once the workstation has queued, shown or ended the request.
func (r *Rig) Submit(ask workstation.Ask) *Pending {
	ctx, cancel := context.WithCancel(context.Background())
	pending, taken := &Pending{Withdraw: cancel, done: make(chan struct{})}, make(chan struct{})
	take := sync.OnceFunc(func() { close(taken) })
	ask.Progress = func(string, workstation.Stage) { take() }
	go func(w *workstation.Workstation) {
		defer take()
		defer close(pending.done)
		defer cancel()
		pending.reply = w.Request(ctx, ask)
	}(r.Workstation)
	<-taken
	return pending
}

// Done is closed when the request has ended.
func (p *Pending) Done() <-chan struct{} { return p.done }

// Wait blocks until the request has ended. It does not step the rig.
func (p *Pending) Wait() workstation.Reply {
	<-p.done
	return p.reply
}

// Review steps until the phone shows an act to decide, has the owner read it, and returns it.
func (r *Rig) Review() (*phone.ActView, error) {
	if act := r.Phone.Views.Get().Act; act != nil && act.Stage != phone.Reviewing {
		r.Phone.Dismiss()
	}
	err := r.Until("the act on the phone", func(_ workstation.View, p phone.View) bool {
		return p.Act != nil && p.Act.Documents != nil
	})
	act := r.Phone.Views.Get().Act
	if act != nil {
		r.Phone.MarkRead(act.ID)
		r.Phone.Acknowledge(act.ID)
	}
	return act, err
}

// Approve has the owner read the next act and approve it. The workstation has not yet seen the approval.
func (r *Rig) Approve() error { return r.decide(r.Phone.Approve) }

// ReadAndApprove has the owner read the act on the phone to its end, and approve it.
func (r *Rig) ReadAndApprove(id pulse.Hash) error {
	r.Phone.MarkRead(id)
	r.Phone.Acknowledge(id)
	return r.Phone.Approve(id)
}

// Deny is Approve's opposite.
func (r *Rig) Deny() error { return r.decide(r.Phone.Deny) }

func (r *Rig) decide(decision func(pulse.Hash) error) error {
	act, err := r.Review()
	if err != nil {
		return err
	}
	return decision(act.ID)
}

// Finish steps until the act on the workstation's screen has left it, and waits for the request to end.
func (r *Rig) Finish(pending *Pending) (workstation.Reply, error) {
	r.Settle() // so that the steps taken do not depend on how far a dispatch has come
	shown := r.Workstation.Views.Get().Act
	err := r.Until("the workstation's decision", func(w workstation.View, _ phone.View) bool {
		return shown == nil || w.Act == nil || w.Act.ID != shown.ID
	})
	if err != nil {
		pending.Withdraw()
	}
	return pending.Wait(), err
}
