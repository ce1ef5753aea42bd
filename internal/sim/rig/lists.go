package rig

import (
	"context"
	"sync"

	"github.com/pulse-qr/pulse-qr/internal/phone"
	"github.com/pulse-qr/pulse-qr/internal/workstation"
)

// SubmitGroup is Submit for the acts of one group.
func (r *Rig) SubmitGroup(asks ...workstation.Ask) ([]*Pending, error) {
	group, err := workstation.NewGroup(len(asks))
	if err != nil {
		return nil, err
	}
	pending := make([]*Pending, len(asks))
	var submitting sync.WaitGroup
	for i, ask := range asks {
		ask.Group, ask.Position = group, i+1
		submitting.Go(func() { pending[i] = r.Submit(ask) })
	}
	submitting.Wait()
	return pending, nil
}

// ReviewList steps until the phone shows a list to decide, with all its documents, and returns it.
func (r *Rig) ReviewList() (*phone.ListView, error) {
	err := r.Until("the list on the phone", func(_ workstation.View, p phone.View) bool {
		return p.List != nil && p.List.Stage == phone.Reviewing && p.List.Transfer == nil
	})
	return r.Phone.Views.Get().List, err
}

// AnswerList has the owner read the next list, deny the acts with these numbers, approve the others, and slide.
func (r *Rig) AnswerList(denied ...int) error {
	list, err := r.ReviewList()
	if err != nil {
		return err
	}
	for _, number := range denied {
		if err := r.Phone.Choose(list.Rows[number-1].ID, phone.ToDeny); err != nil {
			return err
		}
	}
	for _, row := range r.Phone.Views.Get().List.Rows {
		if !row.CanOpen || row.Choice != phone.Undecided {
			continue
		}
		r.Phone.MarkRead(row.ID)
		r.Phone.Acknowledge(row.ID)
		if err := r.Phone.Choose(row.ID, phone.ToApprove); err != nil {
			return err
		}
	}
	return r.Phone.Approve(list.ID)
}

// SettleRunning is Settle, and also waits for the acts that run, which take no simulated time either.
func (r *Rig) SettleRunning() {
	r.Settle()
	ctx, cancel := context.WithTimeout(context.Background(), patience)
	defer cancel()
	for view := range r.Workstation.Views.Watch(ctx) {
		if view.Running == 0 {
			return
		}
	}
}
