package workstation

import (
	"errors"

	"github.com/pulse-qr/pulse-qr/gate"
	"github.com/pulse-qr/pulse-qr/internal/act/outcome"
	"github.com/pulse-qr/pulse-qr/internal/workstation/route"
	"github.com/pulse-qr/pulse-qr/pulse"
)

// dispatch hands an approved act to the gate. That happens off the loop, so a
// revoke or a failed heartbeat can still be scanned and overtake it.
func (w *Workstation) dispatch(r *request, approval pulse.Approval) {
	w.move(r, Dispatching)
	executor, input := w.gate, w.input(r.payload, r.key)
	input.Files = r.Files
	bundle := gate.Bundle{Challenge: r.challenge, Request: r.signed, Permit: approval.Permit, Revokes: approval.Revokes}

	w.jobs.Go(func() {
		var job *route.Job
		refusal := executor.Execute(r.challenge.TicketHash, bundle, r.payload, func(capability *gate.Capability) (err error) {
			if job, err = r.route.Prepare(input); err != nil {
				return err
			}
			return capability.Dispatch(func() error {
				if r.denial.Load() != nil {
					return errors.New(denied.Reason)
				}
				return job.Start()
			})
		})
		if job != nil {
			defer job.Close()
		}
		_ = w.loop.Do(func() error {
			w.afterGate(r, refusal)
			return nil
		})
		if refusal == nil {
			result := job.Wait(w.jobsContext)
			_ = w.loop.Do(func() error {
				w.finish(r, replyFrom(result))
				return nil
			})
		}
	})
}

func (w *Workstation) input(payload []byte, key string) route.Input {
	return route.Input{Payload: payload, Secret: w.keys.secret, Signer: w.keys.signer, IdempotencyKey: key}
}

func (w *Workstation) afterGate(r *request, refusal error) {
	var unread error
	r.entry.Act, unread = gate.Journalled(w.gateStore, r.key)
	if w.leases[r.challenge.TicketHash] != nil {
		w.refreshLease(r.challenge.TicketHash)
	}
	switch {
	case refusal == nil:
		w.leaveScreen(r)
		w.move(r, Running)
	case r.denial.Load() != nil:
		w.finish(r, denied)
	case r.entry.Act != nil || unread != nil:
		w.finish(r, replyTo(failure(errors.Join(refusal, errors.New("nothing ran, but the approval is spent; ask again")))))
	case r.withdrawn:
		w.finish(r, withdrawn)
	default:
		// Nothing was consumed, so the next pulse may still do.
		w.verdict = Verdict{State: gate.StateOf(refusal), Reason: refusal.Error(), At: w.now()}
		w.move(r, Waiting)
	}
}

func replyFrom(result route.Result) Reply {
	reply := Reply{Outcome: outcome.Unknown, Reason: result.Reason, ExitCode: result.ExitCode, Output: result.Output, Errors: result.Errors}
	switch result.Outcome {
	case route.Succeeded:
		reply.Outcome = outcome.Allow
	case route.Failed:
		reply.Outcome = outcome.Failed
	}
	return reply
}
